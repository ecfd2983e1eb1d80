import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { openaiReply, startModelServer } from "@/testing/model-server";
import { setUpTestApp } from "@/testing/test-app";
import { testModels } from "@/testing/test-models";
import { isTooLong } from "../waits";
import { redact } from "./redact";

const newApp = setUpTestApp();
const call = { projectId: "p", datasetId: "d", purpose: "extract" };
const prompt = { instructions: "List facts.", input: "My secret word is quokka." };
const list = z.object({ facts: z.array(z.string()) });

const refuse = (message, status = 400) => Response.json({ error: { message } }, { status });

/** `answer` gives the reply to a request's body, or nothing for a good one. */
async function setUp(answer) {
  const server = await startModelServer({ reply: (_, body) => answer(body) || { facts: ["bees"] } });
  onTestFinished(() => server.close());
  const env = { ...server.openaiEnv, MODEL: "openai:any", EMBEDDING_MODEL: "none" };
  const models = await testModels((await newApp()).services.db, env);
  return { models, model: models.language(), bodies: () => server.requests.map(({ body }) => body) };
}

const SERVERS = {
  "a reasoning model behind a gateway": [
    ({ max_tokens, temperature }) =>
      (max_tokens && refuse("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")) ||
      (temperature === 0 && refuse("Unsupported value: 'temperature' does not support 0 with this model.")),
    { max_completion_tokens: 8192 },
  ],
  "a server that takes only json_object, and only if the prompt says JSON": [
    ({ response_format, messages }) =>
      (response_format.type !== "json_object" || !/json/i.test(messages[0].content)) &&
      refuse("This response_format type is unavailable now"),
    { response_format: { type: "json_object" } },
  ],
  "a server that takes no response_format": [
    ({ response_format }) =>
      response_format &&
      Response.json({ detail: [{ loc: ["body", "response_format"], msg: "Extra inputs" }] }, { status: 422 }),
    { messages: [{ content: expect.stringContaining('"required":["facts"]') }, {}] },
  ],
  "a server that reserves credit for the reply": [
    ({ max_tokens }) => max_tokens > 1500 && refuse("Use fewer max_tokens. You can only afford 1500.", 402),
    { max_tokens: 1500 },
  ],
  "a server whose context holds input and reply": [
    ({ max_tokens }) =>
      max_tokens > 1096 && refuse("The maximum context length is 4096 tokens. You sent 3000 in the messages."),
    { max_tokens: 1096 },
  ],
  "a server that gives only a bound on the input": [
    ({ max_tokens }) =>
      max_tokens > 5000 &&
      refuse(`The maximum context length is 9000 tokens. You sent at least ${9001 - max_tokens} input tokens.`),
    { max_tokens: 4096 },
  ],
  "an account whose tokens a minute count the limit": [
    ({ max_tokens }) => max_tokens > 5000 && refuse("Request too large on tokens per minute (TPM)", 413),
    { max_tokens: 4096 },
  ],
  "a server that names no figure": [
    ({ max_tokens }) => max_tokens > 3000 && refuse("Invalid max_tokens value"),
    { max_tokens: 2048 },
  ],
  "a gateway that passes a refusal on inside a 200": [
    ({ temperature }) =>
      temperature === 0 &&
      Response.json({ error: { code: 400, message: "Failed", metadata: { raw: '{"message":"No temperature"}' } } }),
    { max_tokens: 8192 },
  ],
  "a model with no system role": [
    ({ messages }) => messages[0].role === "system" && refuse("System role not supported"),
    { messages: [{ role: "user" }, { role: "assistant" }, { content: prompt.input }] },
  ],
};

it.each(Object.keys(SERVERS))("learns what %s takes, and asks that way from then on", async (kind) => {
  const [answer, accepted] = SERVERS[kind];
  const { models, bodies } = await setUp(answer);
  const ask = () => models.language("openai:other").object(prompt, list, call);
  expect(await ask()).toEqual({ facts: ["bees"] });
  const first = bodies().length;
  await ask();
  expect(bodies().slice(first)).toMatchObject([accepted]);
  expect(models.usage.map(({ failed }) => failed)).toEqual([false, false]);
});

it("asks again with room to think when thinking used up the limit, and counts both replies", async () => {
  const { model, models } = await setUp(({ max_tokens }) =>
    max_tokens < 5000 ? openaiReply("<think>Hm, hm", "length") : "<think>Hm.</think>Bees.",
  );
  expect(await model.text({ ...prompt, maxOutputTokens: 1000 }, call)).toBe("Bees.");
  expect(models.usage).toMatchObject([{ inputTokens: 200, outputTokens: 20 }]);
});

it("does not let the limit that one long input needed cut off a later reply", async () => {
  const { model } = await setUp(({ messages, max_tokens }) => {
    if (messages[1].content === "Long") return max_tokens > 300 ? refuse("max_tokens must be at most 300") : "Short.";
    return openaiReply("Long.", max_tokens > 300 ? "stop" : "length");
  });
  expect([await model.text({ ...prompt, input: "Long" }, call), await model.text(prompt, call)]).toEqual([
    "Short.",
    "Long.",
  ]);
});

it("sends less from then on to a server whose context an input has passed", async () => {
  const { model, bodies } = await setUp(() => refuse("The maximum context length is 2048 tokens: 2900 input tokens."));
  const error = await model.text(prompt, call).catch((thrown) => thrown);
  expect([isTooLong(error), model.inputBudget, bodies().length]).toEqual([true, 1331, 1]);
});

describe("an error", () => {
  const choice = { message: { content: "" }, finish_reason: "error", error: { code: 502, message: "Upstream left" } };

  it.each([
    [
      () => refuse("This model does not do chat. Got: 'My secret word is quokka.'"),
      /400.*does not do chat. Got: '….'$/,
    ],
    [() => refuse("Insufficient Balance", 402), /Add credit.*Insufficient Balance/],
    [() => refuse("temperature and max_tokens and response_format"), /refused the request.*temperature/],
    [() => Response.json({ error: { code: 503, message: "No instances" } }), /overloaded.*No instances/],
    [() => Response.json({ error: { code: 429, message: "Slow down" } }), /rate limit/],
    [() => Response.json({ error: "Model is not loaded" }), /Model is not loaded/],
    [() => Response.json({ choices: [choice] }), /Upstream left/],
    [() => new Response("no healthy upstream", { status: 502 }), /no healthy upstream/],
  ])("gives the provider's reason (%#)", async (answer, reason) => {
    const { model } = await setUp(answer);
    await expect(model.object(prompt, list, call)).rejects.toThrow(reason);
  });

  it.each([
    ["My PIN is 4417.", 'The prompt "My PIN is 4417" was flagged.', 'The prompt "…" was flagged.'],
    ["I take sertraline", "Bad input: 'I take sertra...'", "Bad input: '…...'"],
    ["Zoë\nÅström", String.raw`Bad input: Zo\u00eb\n\u00c5str\u00f6m`, "Bad input: …"],
    ["我住在北京，有糖尿病", "Bad input: 有糖尿", "Bad input: …"],
    ["There is no credit on that account", "Got: no credit on that account", "Got: …"],
    ["What temperature is the oven?", "The temperature is not supported", "The temperature is not supported"],
  ])("leaves out what it repeats of %j", (sent, reason, shown) => {
    expect(redact(reason, [sent])).toBe(shown);
  });
});
