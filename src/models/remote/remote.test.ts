import { setTimeout as sleep } from "node:timers/promises";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { anthropicReply, geminiRateLimit, geminiReply, openaiReply, startModelServer } from "@/testing/model-server";
import { setUpTestApp } from "@/testing/test-app";
import { testModels } from "@/testing/test-models";
import { modelVariables } from "../variables";

const newApp = setUpTestApp();
const call = { projectId: "p", datasetId: "d", purpose: "extract" };
const prompt = { instructions: "List facts.", input: "My secret word is quokka." };
const list = z.object({ facts: z.array(z.object({ text: z.string().min(1), confidence: z.number().max(1) })) });

async function setUp(provider, script, env = {}) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  const { services } = await newApp();
  const providerEnv = {
    google: { ...server.googleEnv, EMBEDDING_MODEL: "google:gemini-embedding-001" },
    openai: { ...server.openaiEnv, MODEL: "openai:llama3:8b", EMBEDDING_MODEL: "openai:minilm" },
    anthropic: { ...server.anthropicEnv, MODEL: "anthropic:claude-haiku-4-5", EMBEDDING_MODEL: "none" },
  }[provider];
  const models = await testModels(services.db, { ...providerEnv, ...env });
  return { server, models, model: models.language(), embedder: models.embedder };
}

describe.each([
  ["google", geminiReply, "MAX_TOKENS", "SAFETY"],
  ["openai", openaiReply, "length", "content_filter"],
  ["anthropic", anthropicReply, "max_tokens", "refusal"],
])("a %s: language model", (provider, finished, cutOff, blocked) => {
  it("reads only a valid empty list as no facts, and records every call", async () => {
    const replies = [
      "",
      finished('{"facts":[', cutOff),
      finished('{"facts":[]}', cutOff),
      finished("", blocked),
      "Sure! quokka",
      { facts: [{ text: "quokka", confidence: 7 }] },
      { facts: [] },
    ];
    const { model, models } = await setUp(provider, { reply: () => replies.shift() });
    for (const problem of [/was empty/, /cut off/, /cut off/, /blocked/, /not JSON\.$/, /at facts.0.confidence\.$/]) {
      await expect(model.object(prompt, list, call)).rejects.toThrow(problem);
    }
    expect(await model.object(prompt, list, call)).toEqual({ facts: [] });
    expect(models.usage.map(({ failed }) => failed)).toEqual([true, true, true, true, true, true, false]);
    expect(models.usage[1]).toMatchObject({ ...call, model: model.name, inputTokens: 100, outputTokens: 10 });
  });

  it("sends a schema with every field required and no bounds", async () => {
    const { model, server } = await setUp(provider, { reply: () => ({ tags: [], day: null }) });
    const schema = z.object({ tags: z.array(z.string().max(9)).max(3).default([]), day: z.iso.date().nullable() });
    await model.object(prompt, schema, call);
    expect(server.calls[0]).toMatchObject({ input: prompt.input, schema: { required: ["tags", "day"] } });
    expect(JSON.stringify(server.calls[0].schema)).not.toMatch(/max|format|pattern|default/);
  });

  it("sends examples as turns, and ends on the input", async () => {
    const { model, server } = await setUp(provider, { reply: () => "Yes." });
    await model.text({ ...prompt, examples: [{ input: "Bees?", reply: "No." }] }, call);
    const { contents, messages } = server.requests[0].body;
    const said = contents ?? messages.filter(({ role }) => role !== "system");
    const turns = said.map(({ parts, content = parts }) => content[0].text ?? content);
    expect(turns).toEqual(["Bees?", "No.", prompt.input]);
  });

  it("caps every reply", async () => {
    const { model, server } = await setUp(provider, { reply: () => "Yes." });
    await model.text(prompt, call);
    const { max_tokens, generationConfig } = server.requests[0].body;
    expect(max_tokens ?? generationConfig.maxOutputTokens).toBe(8192);
  });

  it.each(["<think>Hm {a}.</think>\n", "<think>\n\n</think>\n\n", "Hm {a}.\n</think>\n", "<thinking>Hm.</thinking>"])(
    "uses the answer that follows %j",
    async (thinking) => {
      const answers = ["Bees.", '{"facts":[]}', 'Here it is:\n```json\n{"facts":[]}\n```\nAny {more}?'];
      const { model } = await setUp(provider, { reply: () => thinking + answers.shift() });
      expect(await model.text(prompt, call)).toBe("Bees.");
      while (answers.length > 0) expect(await model.object(prompt, list, call)).toEqual({ facts: [] });
    },
  );

  it("keeps a user's own words about thinking tags, and never takes unfinished thinking for an answer", async () => {
    const text = "I strip <think> and </think> tags.";
    const replies = [`<think>Hm.</think>${JSON.stringify({ text })}`, "<think>Hm.", '<think>Maybe {"facts":[]}'];
    const { model } = await setUp(provider, { reply: () => replies.shift() });
    expect(await model.object({ ...prompt, input: text }, z.object({ text: z.string() }), call)).toEqual({ text });
    await expect(model.text(prompt, call)).rejects.toThrow(/was empty/);
    await expect(model.object(prompt, list, call)).rejects.toThrow(/was empty/);
  });

  it("cleans what Postgres cannot store from a reply", async () => {
    const { model } = await setUp(provider, { reply: () => '```json\n{"text":"a\\u0000b\\ud83d"}\n```' });
    expect(await model.object(prompt, z.object({ text: z.string() }), call)).toEqual({ text: "a b\ufffd" });
  });

  it.each([
    [400, /refused the request/],
    [401, /refused the key.*_API_KEY/],
    [404, /not found/],
    [503, /failing or overloaded/],
    [200, /could not be read/],
  ])("names the cause of HTTP %i, tries once, and repeats neither the prompt nor the key", async (status, cause) => {
    const error = { code: status, status: "BAD", message: "quokka, with scripted-key" };
    const body = status === 200 ? "<html>quokka" : JSON.stringify({ error });
    const { model, server } = await setUp(provider, { reply: () => new Response(body, { status }) });
    const thrown = await model.text(prompt, call).catch((error) => error);
    expect(thrown.message).toMatch(cause);
    expect(`${thrown.stack} ${JSON.stringify(thrown)} ${thrown.cause}`).not.toMatch(/quokka|scripted-/);
    expect(server.calls).toHaveLength(1);
  });

  it("gives up on a server that never answers, and on one that is gone", async () => {
    const { model, server } = await setUp(provider, { reply: () => new Promise(() => {}) }, { MODEL_TIMEOUT_MS: 20 });
    await expect(model.text(prompt, call)).rejects.toThrow(/within 0.02 s.*MODEL_TIMEOUT_MS/);
    const patient = await setUp(provider, {});
    await patient.server.close();
    await expect(patient.model.text(prompt, call)).rejects.toThrow(/could not be reached \(ECONNREFUSED\)/);
    expect(server.calls.length).toBeLessThanOrEqual(1);
  });
});

it("marks the end of a prompt's fixed text for Anthropic's cache", async () => {
  const { model, server } = await setUp("anthropic", { reply: () => "Yes." });
  await model.text(prompt, call);
  await model.text({ ...prompt, examples: [{ input: "Bees?", reply: "No." }] }, call);
  const marked = server.requests.map(({ body }) =>
    [...body.system, ...body.messages.flatMap(({ content }) => content)].filter((block) => block.cache_control),
  );
  expect(marked).toMatchObject([[{ text: prompt.instructions }], [{ text: "No." }]]);
});

describe("a compatible server", () => {
  it("may call a whole reply by another name, but an unknown end is a failure", async () => {
    const ends = ["eos", "eos_token", "abort"];
    const { model } = await setUp("openai", { reply: () => openaiReply("Bees.", ends.shift()) });
    expect([await model.text(prompt, call), await model.text(prompt, call)]).toEqual(["Bees.", "Bees."]);
    await expect(model.text(prompt, call)).rejects.toThrow(/before it was complete/);
  });

  it("is waited for beyond the patience of Node's fetch, if MODEL_TIMEOUT_MS says so", async () => {
    const usual = getGlobalDispatcher();
    onTestFinished(() => setGlobalDispatcher(usual));
    setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
    const slow = { reply: () => sleep(2000, "Bees.") };
    const { model } = await setUp("openai", slow, { MODEL_TIMEOUT_MS: 600_000 });
    expect(await model.text(prompt, call)).toBe("Bees.");
  });

  it("is asked to count the tokens of a streamed reply", async () => {
    const last = { choices: [{ delta: { content: "Bees." }, finish_reason: "stop" }] };
    const { model, server } = await setUp("openai", { reply: () => new Response(`data: ${JSON.stringify(last)}\n\n`) });
    expect(await model.text(prompt, { ...call, onText: () => {} })).toBe("Bees.");
    expect(server.requests[0].body.stream_options).toEqual({ include_usage: true });
  });

  it("is sent what leaves room for a reply in a context of 4,096 tokens", async () => {
    const { model, server } = await setUp("openai", { reply: () => "Bees." });
    await model.text({ ...prompt, maxOutputTokens: 9 }, call);
    expect(model.inputBudget).toBeLessThanOrEqual(4096 - 1000);
    expect(server.requests[0].body).toMatchObject({ max_tokens: 9, temperature: 0 });
  });
});

describe("a provider's refusal", () => {
  it("is no wait when the request is larger than a minute's allowance", async () => {
    const error = { message: "Request too large for this model on tokens per min.", code: "rate_limit_exceeded" };
    const { model } = await setUp("openai", { reply: () => Response.json({ error }, { status: 429 }) });
    const thrown = await model.text(prompt, call).catch((error) => error);
    expect(thrown.message).toMatch(/Lower MODEL_INPUT_TOKENS/);
    expect(thrown.details.retryAfterMs).toBeUndefined();
  });

  it.each([
    ["google", () => geminiRateLimit("41.2s"), 41_200, /41.2 s/],
    ["google", () => geminiRateLimit("9s", "GenerateRequestsPerDayPerProjectPerModel"), 3_600_000, /daily quota/],
    ["openai", () => new Response("", { status: 429, headers: { "retry-after": "7" } }), 7000, /rate limit/],
    ["openai", () => new Response("", { status: 429 }), 30_000, /rate limit/],
  ])("says how long %s wants us to wait (%#)", async (provider, reply, retryAfterMs, message) => {
    const { model, models } = await setUp(provider, { reply });
    await expect(model.text(prompt, call)).rejects.toMatchObject({
      code: "rate_limited",
      message: expect.stringMatching(message),
      details: { retryAfterMs },
    });
    expect(models.usage).toMatchObject([{ failed: true, inputTokens: 0 }]);
  });

  it.each([
    [{ status: "FAILED_PRECONDITION" }, /billing and the server's region/],
    [{ status: "INVALID_ARGUMENT", details: [{ reason: "API_KEY_INVALID" }] }, /refused the key/],
  ])("is no fault of the input when Gemini's 400 is about the account (%#)", async (fields, message) => {
    const error = { code: 400, message: "No.", ...fields };
    const { model } = await setUp("google", { reply: () => Response.json({ error }, { status: 400 }) });
    await expect(model.text(prompt, call)).rejects.toMatchObject({
      obstacle: "model_down",
      message: expect.stringMatching(message),
    });
  });

  it("is a failure when Gemini blocks the prompt itself", async () => {
    const { model } = await setUp("google", {
      reply: () => Response.json({ promptFeedback: { blockReason: "SAFETY" } }),
    });
    await expect(model.object(prompt, list, call)).rejects.toThrow(/blocked/);
  });
});

describe.each(["google", "openai"])("a %s: embedder", (provider) => {
  it("takes a key that was saved with a line break after it", async () => {
    const keys = z.object(modelVariables).parse({ GOOGLE_GENERATIVE_AI_API_KEY: "key\n", OPENAI_API_KEY: "key\r\n" });
    const { embedder } = await setUp(provider, {}, keys);
    expect(await embedder.embed(["Bees"], "query", call)).toHaveLength(1);
  });

  it("embeds 230 texts in batches that the service takes, as unit vectors in order", async () => {
    const sizes = [];
    const embed = (texts, size = 8) => {
      sizes.push(texts.length);
      return texts.map((text) => [Number(text), 1, ...Array(size - 2).fill(0)]);
    };
    const { embedder } = await setUp(provider, { embed });
    const vectors = await embedder.embed(
      Array.from({ length: 230 }, (_, n) => String(n)),
      "document",
      call,
    );
    expect(sizes).toEqual(provider === "google" ? [50, 50, 50, 50, 30] : [...Array(7).fill(32), 6]);
    expect(vectors.map(([x, y]) => Math.round(x / y))).toEqual([...Array(230).keys()]);
    for (const vector of vectors) expect(Math.hypot(...vector)).toBeCloseTo(1, 5);
  });

  it.each([
    [[[1, 2]], /1 vectors for 2 texts/],
    [
      [
        [1, 2],
        [0, 0],
      ],
      /zero or not finite/,
    ],
    [
      [
        [1, 2],
        [1e39, 0],
      ],
      /zero or not finite/,
    ],
    [
      [
        [1, 2],
        [1, 2, 3],
      ],
      /3 dimensions, not 2/,
    ],
  ])("refuses the reply %j", async (vectors, problem) => {
    const { embedder } = await setUp(provider, { embed: () => vectors }, { EMBEDDING_MODEL: `${provider}:any@2` });
    await expect(embedder.embed(["a", "b"], "document", call)).rejects.toThrow(problem);
  });

  it.each([
    [() => new Response("{}", { status: 401 }), /refused the key/],
    [() => new Response("Busy", { status: 503 }), /failing or overloaded/],
    [() => new Response("{}", { status: 429, headers: { "retry-after": "7" } }), /asked again in 7 s/],
    [() => Response.json({ error: { code: "insufficient_quota" } }, { status: 429 }), /account's quota/],
    [() => new Response("<html>"), /could not be read/],
    [() => [[1, null]], /could not be read/],
  ])("names the cause of failure %#", async (embed, cause) => {
    const { embedder } = await setUp(provider, { embed });
    await expect(embedder.embed(["a"], "query", call)).rejects.toThrow(cause);
  });

  it("says that a server cannot be reached, and stops waiting when its caller does", async () => {
    const { embedder, server } = await setUp(provider, { embed: () => new Promise(() => {}) });
    const abortSignal = AbortSignal.timeout(50);
    await expect(embedder.embed(["a"], "query", { ...call, abortSignal })).rejects.toThrow(/cancelled/);
    await server.close();
    await expect(embedder.embed(["a"], "query", call)).rejects.toThrow(/could not be reached/);
  });
});

it("puts an OpenAI-compatible server's vectors in the order of their indexes", async () => {
  const data = [1, 0].map((index) => ({ index, embedding: [1 - index, index] }));
  const { embedder } = await setUp("openai", { embed: () => Response.json({ data }) });
  expect(await embedder.embed(["a", "b"], "document", call)).toEqual([Float32Array.of(1, 0), Float32Array.of(0, 1)]);
});

describe("Gemini's embedders", () => {
  it("tell gemini-embedding-001 the task and the size", async () => {
    const { embedder, server } = await setUp("google", {});
    await embedder.embed(["bees"], "query", call);
    await embedder.embed(["bees"], "document", call);
    expect(server.requests.flatMap(({ body }) => body.requests)).toMatchObject([
      { taskType: "RETRIEVAL_QUERY", outputDimensionality: 768, content: { parts: [{ text: "bees" }] } },
      { taskType: "RETRIEVAL_DOCUMENT" },
    ]);
  });

  it("give gemini-embedding-2 a prefix instead", async () => {
    const { embedder, server } = await setUp("google", {}, { EMBEDDING_MODEL: "google:gemini-embedding-2@256" });
    await embedder.embed(["bees"], "query", call);
    expect(server.requests[0].body.requests[0]).toEqual({
      model: "models/gemini-embedding-2",
      outputDimensionality: 256,
      content: { role: "user", parts: [{ text: "task: search result | query: bees" }] },
    });
  });
});
