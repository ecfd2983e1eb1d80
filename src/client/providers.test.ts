import {
  convertToModelMessages,
  generateText,
  readUIMessageStream,
  stepCountIs,
  streamText,
  tool,
  wrapLanguageModel,
} from "ai";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { drainPipeline } from "@/testing/drain-pipeline";
import { anthropic } from "@/testing/providers/anthropic";
import { bedrock } from "@/testing/providers/bedrock";
import { gemini } from "@/testing/providers/gemini";
import { openaiChat, openaiResponses } from "@/testing/providers/openai";
import { TOOL } from "@/testing/providers/stand-in";
import { scriptedModel } from "@/testing/scripted-models";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { MemorySoda } from ".";
import { agentMemory, memoryMiddleware } from "./ai";

// Every way in which Soda hands a prompt to a model, through each provider's real package, to a stand-in that refuses
// what the provider would. A refusal throws, and so fails the test.

const newApp = setUpTestApp();
const RUNS = { seed: Number(process.env.SEED ?? 16), numRuns: Number(process.env.RUNS ?? 3), endOnFailure: true };
const PROVIDERS = { anthropic, bedrock, gemini, openaiChat, openaiResponses };
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const CACHE_MARKS = {
  anthropic: { cacheControl: { type: "ephemeral" } },
  bedrock: { cachePoint: { type: "default" } },
};
const dataset = "ada";
const noMemory = { episodic: { enabled: false } };

const anyStep = (calls) =>
  fc.record({
    calls,
    thinks: fc.constantFrom(true, true, false),
    resultWords: fc.constantFrom(3, 3, 200, 2000),
    // While the model writes this step, the pipeline runs or a fact is learnt.
    isDisturbed: fc.constantFrom(false, false, true),
  });
const anyTurn = fc.record({
  hasImage: fc.constantFrom(false, false, true),
  steps: fc
    .tuple(fc.array(anyStep(fc.integer({ min: 1, max: 3 })), { maxLength: 4 }), anyStep(fc.constant(0)))
    .map(([loop, answer]) => [...loop, answer]),
});
const anyChat = fc.array(anyTurn, { minLength: 4, maxLength: 6 });

/** Turns that each think, make `loops` calls one after another, and answer. */
function plainChat(turns, loops = 1) {
  const steps = [...Array(loops).fill(1), 0].map((calls) => ({ calls, thinks: true, resultWords: 3 }));
  return Array(turns).fill({ steps });
}

function question({ hasImage }, index) {
  const image = hasImage ? [{ type: "image", image: PIXEL, mediaType: "image/png" }] : [];
  return { role: "user", content: [{ type: "text", text: `Question ${index}: what do I collect?` }, ...image] };
}

async function setUp(provider, chat) {
  const app = await newApp({ model: scriptedModel(() => "Notes.") });
  const client = new MemorySoda({ baseUrl: await serveApi(app.services), apiKey: app.apiKey, maxRetries: 0 });
  const steps = chat.flatMap((turn) => turn.steps);
  let step = steps[0];
  let facts = 0;
  const learn = () =>
    app.api.addFacts({ dataset, facts: [{ predicate: "collects", object: `set ${++facts}`, pinned: true }] });
  const standIn = PROVIDERS[provider](() => {
    step = steps.shift();
    return step;
  });
  const disturb = async ({ doGenerate }) => {
    if (steps[0].isDisturbed) await Promise.all([drainPipeline(app.services), learn()]);
    return doGenerate();
  };
  const model = wrapLanguageModel({
    model: standIn.model,
    middleware: { specificationVersion: "v3", wrapGenerate: disturb },
  });
  const execute = async () => "row ".repeat(step.resultWords);
  const tools = { [TOOL]: tool({ inputSchema: z.object({ id: z.string() }), execute }) };
  const call = { model, tools, maxRetries: 0, allowSystemInMessages: true };
  return { app, client, call, learn, prompts: standIn.prompts };
}

/** The app keeps the history. With `stepwise`, each step is a request of its own, as when tools run in the browser. */
async function throughMiddleware(provider, chat, { stepwise = false } = {}) {
  const { client, call, learn, prompts } = await setUp(provider, chat);
  const messages = [];
  const errors = [];
  for (const [index, turn] of chat.entries()) {
    await learn();
    messages.push(question(turn, index));
    for (const _ of stepwise ? turn.steps : [turn]) {
      const options = { dataset, threadKey: "chat", client, timeoutMs: 30_000, onError: (error) => errors.push(error) };
      const model = wrapLanguageModel({ model: call.model, middleware: memoryMiddleware(options) });
      const { response } = await generateText({ ...call, model, messages, stopWhen: stepCountIs(stepwise ? 1 : 99) });
      messages.push(...response.messages);
    }
  }
  expect(errors).toEqual([]);
  for (const prompt of prompts) expect(prompt.join()).toContain("<memory>");
  return prompts;
}

/** Soda keeps the history, and the app puts each turn's block in its system prompt. */
async function throughPrepare(provider, chat, { messageLimit, autoCompactThreshold, greets } = {}) {
  const { client, call, learn, prompts } = await setUp(provider, chat);
  const { threadId } = await client.createThread({ dataset, autoCompactThreshold, settings: noMemory });
  if (greets) await client.addMessage(threadId, { role: "assistant", content: "How can I help?" });
  for (const [index, turn] of chat.entries()) {
    await learn();
    await client.addMessage(threadId, { ...question(turn, index), providerOptions: CACHE_MARKS });
    const system = (await client.recall({ dataset, query: "What do I collect?" })).context;
    for (const _ of turn.steps) {
      const { messages } = await client.prepare(threadId, { messageLimit });
      const { response } = await generateText({ ...call, system, messages });
      await client.addMessages(threadId, response.messages);
    }
  }
  return prompts;
}

async function throughAgentMemory(provider, chat, { modelContextWindow } = {}) {
  const { client, call, prompts } = await setUp(provider, chat);
  for (const [index, turn] of chat.entries()) {
    const { tools, prepareStep, onFinish, append } = agentMemory({ dataset, client, modelContextWindow });
    const loop = { tools: { ...call.tools, ...tools }, prepareStep, onFinish, stopWhen: stepCountIs(99) };
    await generateText({ ...call, ...loop, messages: [question(turn, index)] });
    await append();
  }
  return prompts;
}

/** A prompt repeats all of the one before within a turn, and everything up to the last question at a new turn. */
function expectCacheable(prompts) {
  const askedAt = (prompt) => prompt.findLastIndex((block) => block.includes("Question"));
  for (const [index, before] of prompts.slice(0, -1).entries()) {
    const after = prompts[index + 1];
    const kept = askedAt(after) === askedAt(before) ? before.length : askedAt(before);
    expect(after.slice(0, kept)).toEqual(before.slice(0, kept));
  }
}

const signatures = (prompt) => prompt.filter((block) => block.startsWith('{"signature"')).length;

describe.each(Object.keys(PROVIDERS))("%s accepts every prompt", (provider) => {
  test("from the middleware", async () => {
    const property = fc.asyncProperty(anyChat, fc.boolean(), async (chat, stepwise) => {
      const prompts = await throughMiddleware(provider, chat, { stepwise });
      if (!stepwise) expectCacheable(prompts);
    });
    await fc.assert(property, RUNS);
  });

  test("from prepare(), as its window moves and checkpoints land", async () => {
    const options = fc.record({
      messageLimit: fc.constantFrom(1, 2, 5, 20),
      autoCompactThreshold: fc.constantFrom(undefined, undefined, 4, 9),
      greets: fc.boolean(),
    });
    const property = fc.asyncProperty(anyChat, options, async (chat, given) => {
      await throughPrepare(provider, chat, given);
    });
    await fc.assert(property, RUNS);
  });

  test("from agentMemory, past checkpoints", async () => {
    const property = fc.asyncProperty(anyChat, fc.constantFrom(1200, 4000), async (chat, modelContextWindow) => {
      await throughAgentMemory(provider, chat, { modelContextWindow });
    });
    await fc.assert(property, RUNS);
  });

  test("from agentMemory, each of which extends the last", async () => {
    expectCacheable(await throughAgentMemory(provider, plainChat(3, 2)));
  });

  test("and its stand-in refuses a window that is cut anywhere", async () => {
    const { call } = await setUp(provider, plainChat(1));
    const { response } = await generateText({ ...call, prompt: "Go.", stopWhen: stepCountIs(2) });
    const messages = [
      { role: "user", content: "Go." },
      ...response.messages.slice(1),
      { role: "user", content: "And?" },
    ];
    await expect(generateText({ ...call, model: PROVIDERS[provider](() => {}).model, messages })).rejects.toMatchObject(
      { statusCode: 400 },
    );
  });
});

test("ten turns with a tool call in each all open with a human message, on default settings", async () => {
  const prompts = await throughPrepare("gemini", plainChat(10));
  expect(prompts.map((prompt) => /^\["user",\{"text":"Question/.test(prompt[1]))).toEqual(Array(20).fill(true));
});

describe.each(["anthropic", "bedrock"])("Claude's thinking on %s", (provider) => {
  test.each([
    ["the middleware", (chat) => throughMiddleware(provider, chat)],
    ["the middleware, a step to a request", (chat) => throughMiddleware(provider, chat, { stepwise: true })],
    ["prepare() with a small window", (chat) => throughPrepare(provider, chat, { messageLimit: 2 })],
    ["agentMemory", (chat) => throughAgentMemory(provider, chat)],
  ])("stays with it throughout a tool loop, through %s", async (_, run) => {
    expect((await run(plainChat(2, 3))).map(signatures)).toEqual([0, 1, 2, 3, 0, 1, 2, 3]);
  });

  test("is refused by the stand-in once the text before it has changed", async () => {
    const { call } = await setUp(provider, plainChat(1));
    const { response } = await generateText({ ...call, prompt: "Go. <memory>" });
    const messages = [{ role: "user", content: "Go." }, ...response.messages];
    await expect(generateText({ ...call, messages })).rejects.toThrow(/bound to a different conversation/);
  });
});

test("the window moves on in a long tool loop, and the thinking before that goes", async () => {
  const prompts = await throughPrepare("anthropic", plainChat(1, 34), { messageLimit: 4 });
  expect(prompts.map(signatures).slice(28, 33)).toEqual([28, 29, 0, 1, 2]);
});

test("a message that is deleted during a tool loop takes the thinking that saw it along", async () => {
  const { client, call, prompts } = await setUp("anthropic", plainChat(1, 3));
  const { threadId } = await client.createThread({ dataset });
  const [secret] = await client.addMessages(threadId, [{ role: "user", content: "I smoke." }, question({}, 0)]);
  for (let step = 0; step < 4; step++) {
    const { response } = await generateText({ ...call, messages: (await client.prepare(threadId)).messages });
    if (step === 1) await client.deleteMessage(threadId, secret.messageId);
    await client.addMessages(threadId, response.messages);
  }
  expect(prompts.map(signatures)).toEqual([0, 1, 0, 1]);
});

test("a streamed chat whose history goes through the browser keeps the thinking that is still valid", async () => {
  const { client, call, learn, prompts } = await setUp("anthropic", plainChat(2));
  const history = [];
  for (const step of [0, 1, 2, 3]) {
    if (step % 2 === 0) {
      await learn();
      history.push({ role: "user", parts: question({}, step).content });
    }
    const middleware = memoryMiddleware({ dataset, threadKey: "chat", client, timeoutMs: 30_000 });
    const model = wrapLanguageModel({ model: call.model, middleware });
    const result = streamText({ ...call, model, messages: await convertToModelMessages(history) });
    let reply = null;
    for await (const message of readUIMessageStream({ stream: result.toUIMessageStream() })) reply = message;
    history.push(JSON.parse(JSON.stringify(reply)));
  }
  expect(prompts.map(signatures)).toEqual([0, 1, 0, 1]);
});
