import { generateText, simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as ai7 from "ai-7";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { spokenText } from "@/contract/messages/spoken-text";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { realTokens } from "@/testing/working/prompt-faults";
import { MemorySoda } from ".";
import { agentMemory } from "./ai";

const newApp = setUpTestApp();

async function connect(options = {}) {
  const { services, apiKey } = await newApp({ settings: { episodic: { enabled: false } } });
  return new MemorySoda({ baseUrl: await serveApi(services), apiKey, ...options });
}

async function transcript(client, memory) {
  const all = [];
  for await (const message of client.exportThread(await memory.threadId())) all.push(message);
  return all;
}

const usage = { inputTokens: { total: 0 }, outputTokens: { total: 0 } };
const call = (toolName, input) => ({ type: "tool-call", toolCallId: "call", toolName, input: JSON.stringify(input) });
const say = (text) => ({ type: "text", text });
const finishReason = (part) => ({ unified: part.type === "text" ? "stop" : "tool-calls" });

/** `decide` sees only the step's number and the prompt that the SDK would send to a provider. */
function scriptedAgent(decide) {
  let step = 0;
  return new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const part = decide(step++, prompt);
      return { content: [part], finishReason: finishReason(part), usage, warnings: [] };
    },
    async doStream({ prompt }) {
      const part = decide(step++, prompt);
      const asText = ["text-start", "text-delta", "text-end"].map((type) => ({ type, id: "t", delta: part.text }));
      const chunks = [
        ...(part.type === "text" ? asText : [part]),
        { type: "finish", finishReason: finishReason(part), usage },
      ];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
    },
  });
}

const hooks = ({ prepareStep, onFinish }) => ({ prepareStep, onFinish, stopWhen: stepCountIs(300) });
const lastOutput = (prompt) => prompt.at(-1).content[0].output.value;

test("a tool loop finds a value in an output that was compacted away 200 steps before", {
  timeout: 240_000,
}, async () => {
  const client = await connect();
  const memory = agentMemory({ client, dataset: "agent", maxContextWindow: 4000 });
  const secret = crypto.randomUUID();
  const noise = "ok: nothing to report\n".repeat(2000);
  const readLog = tool({
    inputSchema: z.object({ page: z.number() }),
    execute: ({ page }) =>
      page === 0 ? `${noise}DEPLOY_KEY follows\n${noise.slice(0, 900)}=${secret};\n${noise}` : noise.slice(0, 400),
  });
  const prompts = [];
  const model = scriptedAgent((step, prompt) => {
    prompts.push(prompt);
    if (step <= 220) return call("readLog", { page: step });
    if (step === 221) return call("searchThread", { q: "DEPLOY_KEY" });
    if (step === 222) return call("readReference", lastOutput(prompt).hits[0]);
    return say(/=(.+);/.exec(lastOutput(prompt).text)[1]);
  });

  const { text } = await generateText({
    model,
    prompt: "Find the key.",
    tools: { readLog, ...memory.tools },
    ...hooks(memory),
  });

  expect(text).toBe(secret);
  const sent = prompts.map((prompt) => JSON.stringify(prompt));
  expect(sent.findIndex((prompt) => prompt.includes(secret))).toBe(223);
  expect(sent.findLastIndex((prompt) => prompt.includes('with ref \\"m3\\"'))).toBeLessThan(21);
  expect(sent.every((prompt) => prompt.includes("Find the key."))).toBe(true);
  expect(Math.max(...prompts.map(realTokens))).toBeLessThanOrEqual(3600);
  expect(await transcript(client, memory)).toHaveLength(1 + 223 * 2 + 1);
});

test("memoryKey resumes a conversation, streamed or not, and a resent history is stored once", async () => {
  const client = await connect();
  const model = scriptedAgent((_, prompt) => say(`I see ${prompt.length}.`));
  const run = (memoryKey) => ({ model, ...hooks(agentMemory({ client, dataset: "agent", memoryKey })) });
  const first = await generateText({ ...run("a"), prompt: "One" });
  const history = [{ role: "user", content: "One" }, ...first.response.messages, { role: "user", content: "Two" }];
  const streamed = streamText({ ...run("a"), messages: history });
  await streamed.consumeStream();
  expect(await streamed.text).toBe("I see 3.");
  expect((await generateText({ ...run("a"), prompt: "Three" })).text).toBe("I see 5.");
  expect((await generateText({ ...run("b"), prompt: "One" })).text).toBe("I see 1.");
});

test("memoryKey is agent_memory by default", async () => {
  const client = await connect();
  const threadId = await agentMemory({ client, dataset: "agent" }).threadId();
  expect(await client.getThread(threadId)).toMatchObject({ key: "agent_memory" });
});

test("resumes after a tool's approval with each message stored once", async () => {
  const client = await connect();
  const memory = agentMemory({ client, dataset: "agent" });
  const pay = tool({ inputSchema: z.object({}), needsApproval: true, execute: () => "paid" });
  const model = scriptedAgent((step, prompt) => (step === 0 ? call("pay", {}) : say(lastOutput(prompt))));
  const run = { model, tools: { pay }, ...hooks(memory) };
  const asked = await generateText({ ...run, prompt: "Pay" });
  const { approvalId } = asked.content.at(-1);
  const approval = { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved: true }] };

  expect((await generateText({ ...run, messages: [...asked.response.messages, approval] })).text).toBe("paid");
  expect((await transcript(client, memory)).map(({ role }) => role)).toEqual([
    "user",
    "assistant",
    "tool",
    "tool",
    "assistant",
  ]);
});

test("sends a message again after an outage, once, and stores an image's bytes as base64", async () => {
  const network = vi.fn(fetch);
  const client = await connect({ fetch: network, maxRetries: 0 });
  const memory = agentMemory({ client, dataset: "agent" });
  await memory.threadId();
  network.mockRejectedValueOnce(new TypeError("fetch failed"));
  await expect(
    memory.append([{ role: "user", content: [{ type: "image", image: Buffer.from("PNG") }] }]),
  ).rejects.toThrow();
  expect((await memory.prepare()).messages).toEqual([{ role: "user", content: [{ type: "image", image: "UE5H" }] }]);
});

test.each([
  [6, generateText],
  [7, ai7.generateText],
])("the last reply outlasts a restart of Soda, with AI SDK %i", async (_version, generate) => {
  const network = vi.fn(fetch);
  const client = await connect({ fetch: network });
  const memory = agentMemory({ client, dataset: "agent" });
  const model = scriptedAgent(() => {
    for (let tries = 0; tries < 3; tries++) network.mockRejectedValueOnce(new TypeError("fetch failed"));
    return say("Done.");
  });
  await generate({ model, prompt: "Go.", ...hooks(memory) });
  expect((await transcript(client, memory)).map(({ role }) => role)).toEqual(["user", "assistant"]);
});

test("a last reply that cannot be stored is reported, though the SDK hides the error", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const memory = agentMemory({ client: await connect(), dataset: "agent" });
  await generateText({ model: scriptedAgent(() => say("long ".repeat(900_000))), prompt: "Go.", ...hooks(memory) });
  expect(logged).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/did not store the end of this run.*4 MB/));
});

test("a refused message does not take an earlier unsent one with it", async () => {
  const network = vi.fn(fetch);
  const memory = agentMemory({ client: await connect({ fetch: network, maxRetries: 0 }), dataset: "agent" });
  await memory.threadId();
  network.mockRejectedValueOnce(new TypeError("fetch failed"));
  await expect(memory.append([{ role: "user", content: "Keep me." }])).rejects.toThrow("No answer");
  await expect(memory.append([{ role: "nobody", content: "Hi." }])).rejects.toThrow("role");
  expect((await memory.prepare()).messages).toEqual([{ role: "user", content: "Keep me." }]);
});

test("a resent history is stored once, though the app has changed its form", async () => {
  const client = await connect();
  const memory = agentMemory({ client, dataset: "agent" });
  const run = { model: scriptedAgent(() => say("OK")), ...hooks(memory) };
  await generateText({ ...run, prompt: "One" });
  const history = [
    { role: "user", content: [say("One")] },
    { role: "assistant", content: "OK" },
    { role: "user", content: "Two" },
  ];
  await generateText({ ...run, messages: history });
  expect(await transcript(client, memory)).toHaveLength(4);
});

test("gives other loops its tools as JSON Schema", async () => {
  const memory = agentMemory({ client: await connect(), dataset: "agent" });
  expect(memory.toolDefinitions).toMatchObject([
    { name: "readReference", parameters: { type: "object", required: ["ref"] } },
    { name: "searchThread", parameters: { type: "object", required: ["q"] } },
  ]);
  await memory.append([{ role: "user", content: "Locker 214" }]);
  expect(await memory.callTool("searchThread", { q: "214" })).toMatchObject({ hits: [{ ref: "m1", offset: 7 }] });
  expect(await memory.callTool("readReference", { ref: "m1" })).toMatchObject({ text: "Locker 214" });
  await expect(memory.callTool("readReference", {})).rejects.toThrow("ref");
});

const user = (content) => ({ role: "user", content });
const OK = { role: "assistant", content: "OK" };

/** An app that sends all of its history with each run. */
async function resending() {
  const client = await connect();
  const open = () => agentMemory({ client, dataset: "agent" });
  const model = scriptedAgent(() => say("OK"));
  const send = (...messages) => generateText({ model, messages, ...hooks(open()) });
  const said = async () => (await transcript(client, open())).filter(({ role }) => role === "user").map(spokenText);
  const old = [user("I have lupus."), OK, user("Why?"), OK];
  await send(old[0]);
  await send(...old.slice(0, 3));
  return { client, open, model, send, said, old };
}

test.each([
  ["forgetDataset", (client) => client.forgetDataset("agent")],
  ["deleteThread", (client, threadId) => client.deleteThread(threadId)],
])("a resent history stays out after %s, through a retry and an edit", async (_, remove) => {
  const { client, open, send, said, old } = await resending();
  await remove(client, await open().threadId());
  expect((await send(...old.slice(0, 3))).text).toBe("OK");
  expect(await transcript(client, open())).toEqual([]);
  await send(...old, user("I row."));
  await send(...old, user("I row."), OK, user("I keep bees."));
  expect(await said()).toEqual(["I row.", "I keep bees."]);
  await send(...old, user("I row."), OK, user("I sail."));
  expect((await said()).join()).toMatch(/^(?!.*(lupus|Why)).*I sail/);
});

test("a resent history does not bring back a deleted message", async () => {
  const { client, open, send, said, old } = await resending();
  const [, , { threadId, messageId }] = await transcript(client, open());
  await client.deleteMessage(threadId, messageId);
  await send(...old, user("I row."));
  expect(await said()).toEqual(["I have lupus.", "I row."]);
});

test("a resent history does not bring back the thread's last exchange, once that is deleted", async () => {
  const { client, open, send, said, old } = await resending();
  for (const { threadId, messageId } of (await transcript(client, open())).slice(2))
    await client.deleteMessage(threadId, messageId);
  await send(...old, user("I row."));
  expect(await said()).toEqual(["I have lupus.", "I row."]);
});

test.each([
  [[1000], ["Line 1001", "Line 1002", "Line 1003"]],
  [
    [1002, 1003],
    ["Line 1000", "Line 1001"],
  ],
])("a resent history that one request cannot hold is stored once, after deleting %j", async (deleted, left) => {
  const client = await connect();
  const memory = agentMemory({ client, dataset: "agent" });
  const old = Array.from({ length: 1004 }, (_, at) => ({ role: at % 2 ? "assistant" : "user", content: `Line ${at}` }));
  await memory.append(old);
  const before = await transcript(client, memory);
  for (const at of deleted) await client.deleteMessage(before[at].threadId, before[at].messageId);
  await generateText({ model: scriptedAgent(() => say("OK")), messages: [...old, user("I row.")], ...hooks(memory) });
  const stored = (await transcript(client, memory)).map(spokenText);
  expect(stored.slice(999)).toEqual(["Line 999", ...left, "I row.", "OK"]);
});

test("a history with a system message and a reply that was never stored adds only what is new", async () => {
  const client = await connect();
  const memory = agentMemory({ client, dataset: "agent" });
  const old = [{ role: "system", content: "Be brief." }, user("One")];
  await memory.append(old);
  const messages = [...old, OK, user("Two")];
  await generateText({
    model: scriptedAgent(() => say("Done.")),
    messages,
    allowSystemInMessages: true,
    ...hooks(memory),
  });
  expect((await memory.prepare()).messages).toMatchObject([...messages, { content: [say("Done.")] }]);
  expect(await transcript(client, memory)).toHaveLength(5);
});

/** A chat whose model numbers its replies, and whose app sends all of its history with each run. */
async function regenerating(generate = generateText) {
  const client = await connect();
  const open = () => agentMemory({ client, dataset: "agent" });
  const model = scriptedAgent((step) => say(`R${step + 1}`));
  const toMessage = (content) => ({ role: { R: "assistant", S: "system" }[content[0]] ?? "user", content });
  const texts = (messages) => messages.map(({ content }) => content[0].text ?? content).join(" ");
  return {
    client,
    open,
    async send(...histories) {
      for (const history of histories) {
        const messages = history.split(" ").map(toMessage);
        await generate({ model, messages, allowSystemInMessages: true, ...hooks(open()) });
      }
    },
    prompt: () => texts(model.doGenerateCalls.at(-1).prompt),
    log: async () => texts(await transcript(client, open())),
  };
}

test.each([
  [6, generateText],
  [7, ai7.generateText],
])("a regenerated reply takes the old one's place, with AI SDK %i", async (_version, generate) => {
  const chat = await regenerating(generate);
  await chat.send("a", "a R1 b", "a R1 b", "a R1 b");
  expect(chat.prompt()).toBe("a R1 b");
  await chat.send("a R1 b R4 c");
  expect(chat.prompt()).toBe("a R1 b R4 c");
  expect(await chat.log()).toBe("a R1 b R2 R3 R4 c R5");
});

test.each([
  ["an earlier reply", ["a", "a R1 b", "a R1 b R2 c", "a R1 b"], "a R1 b R2 c R3 R4"],
  ["and then going on from the old reply", ["a", "a R1 b", "a R1 b", "a R1 b R2 c"], "a R1 b R2 R3 c R4"],
  ["after a greeting", ["R0 a", "R0 a"], "R0 a R1 R2"],
  ["for an edited message", ["a", "a R1 b", "a R1 c"], "a R1 b R2 c R3"],
  ["in two tabs", ["a", "a R1 b", "a R1 c", "a R1 b R2 d", "a R1 c R3 e"], "a R1 b R2 c R3 d R4 e R5"],
  ["for a message that lost its reply", ["a", "a R1 b", "a R1 b c"], "a R1 b R2 c R3"],
])("regenerating %s stores no message twice", async (_, histories, log) => {
  const chat = await regenerating();
  await chat.send(...histories);
  expect(chat.prompt().replace("[The conversation begins.] ", "")).toBe(histories.at(-1));
  expect(await chat.log()).toBe(log);
});

test("a regenerated reply's prompt has the history's system message once", async () => {
  const chat = await regenerating();
  await chat.send("S a", "S a R1 b", "S a R1 b", "S a R1 b R3 c");
  expect(chat.prompt()).toBe("S a R1 b R3 c");
});

test("regenerating a reply takes its tool calls out of the prompt too", async () => {
  const { open, old } = await resending();
  const tools = { look: tool({ inputSchema: z.object({}), execute: () => "seen" }) };
  const model = scriptedAgent((step) => (step % 2 ? say("Done.") : call("look", {})));
  const run = () => generateText({ model, tools, messages: [...old, user("Look.")], ...hooks(open()) });
  await run();
  await run();
  expect(model.doGenerateCalls.map(({ prompt }) => prompt.length)).toEqual([5, 7, 5, 7]);
});

test("regenerating the reply to a deleted message stores nothing", async () => {
  const chat = await regenerating();
  await chat.send("a", "a R1 b");
  const [, , { threadId, messageId }] = await transcript(chat.client, chat.open());
  await chat.client.deleteMessage(threadId, messageId);
  await chat.send("a R1 b");
  expect(await chat.log()).toBe("a R1 R2");
});

test("regenerating after a history that one request cannot hold stores no message twice", async () => {
  const chat = await regenerating();
  const history = Array.from({ length: 1005 }, (_, at) => (at % 2 ? `Re${at}` : `q${at}`)).join(" ");
  await chat.send(history, history);
  expect(await chat.log()).toBe(`${history} R1 R2`);
});

test.each([
  ["a prompt", ["go", "go"], "go R1 go"],
  ["an example and its task", ["x R0 a", "x R0 b", "x R0 a"], "x R0 a R1 x R0 b R2 x R0 a"],
  ["a later task", ["x R0 a", "x R0 b", "x R0 c", "x R0 b"], "x R0 a R1 x R0 b R2 x R0 c R3 x R0 b"],
  ["an example with follow-ups", ["x R0 a", "b", "x R0 a"], "x R0 a R1 b R2 x R0 a"],
  ["one of several examples", ["x R0 a", "y Ry b", "x R0 a"], "x R0 a R1 y Ry b R2 x R0 a"],
])("%s that may be meant anew takes nothing out of the conversation", async (_, histories, prompt) => {
  const chat = await regenerating();
  await chat.send(...histories);
  expect(chat.prompt()).toBe(prompt);
});

test("a task that comes again after the same greeting takes nothing out of the conversation", async () => {
  const chat = await regenerating();
  await chat.send("R0 a", "R0 b", "R0 a");
  expect(chat.prompt()).toMatch(/a R1.* b R2.* a$/);
});

test("a deleted message stays out of a history that is edited before it, and then after it", async () => {
  const chat = await regenerating();
  await chat.send("a", "a R1 b", "a R1 b R2 secret");
  const { threadId, messageId } = (await transcript(chat.client, chat.open()))[4];
  await chat.client.deleteMessage(threadId, messageId);
  await chat.send("a R1 c R2 secret R3 d", "a R1 c R2 secret R3 f");
  expect(await chat.log()).not.toContain("secret");
  expect(chat.prompt()).toMatch(/f$/);
});

test("a task that rewords the one before it leaves that one in long-term memory", async () => {
  const { client, open, send, old } = await resending();
  for (const invoice of [1001, 1002]) await send(...old, user(`Invoice ${invoice} from Acme was paid in full today.`));
  const first = (await transcript(client, open())).find((message) => spokenText(message).includes("1001"));
  expect(first).toMatchObject({ retiredAt: expect.any(String), stillRemembered: true });
});

test("a history that goes on after a failed tool loop is stored once", async () => {
  const chat = await regenerating();
  await chat.send("a");
  const tools = { look: tool({ inputSchema: z.object({}), execute: () => "seen" }) };
  const model = scriptedAgent((step) => (step === 0 ? call("look", {}) : expect.fail("The model is down.")));
  const messages = [user("a"), { role: "assistant", content: "R1" }, user("b")];
  await expect(generateText({ model, tools, messages, ...hooks(chat.open()) })).rejects.toThrow("is down");
  await chat.send("a R1 b c");
  expect(chat.prompt()).toBe("a R1 b c");
  expect(await transcript(chat.client, chat.open())).toHaveLength(7);
});

test.each([
  ["alone", (big) => [big]],
  ["in a history", (big) => [user("a"), OK, big, OK, user("b")]],
])("a message that no request can hold, sent %s, is named, and the thread goes on", async (_, historyWith) => {
  const chat = await regenerating();
  const messages = historyWith(user("word ".repeat(900_000)));
  const run = generateText({ model: scriptedAgent(() => say("OK")), messages, ...hooks(chat.open()) });
  await expect(run).rejects.toThrow(/One user message of 45\d+ bytes was not stored/);
  await chat.send("c");
  expect(await chat.log()).toBe("c R1");
});
