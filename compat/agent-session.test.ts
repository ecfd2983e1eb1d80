import { Agent, handoff, MemorySession, RunState, run, setTracingDisabled, tool, Usage } from "@openai/agents";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { MemorySoda } from "@/client";
import { agentSession } from "@/client/agents";
import { createRecallLog } from "@/memory/recall/log/create-recall-log";
import { tablesHolding } from "@/testing/facts-app";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { realTokens } from "@/testing/working/prompt-faults";

setTracingDisabled(true);
const newApp = setUpTestApp();

async function connect() {
  const { apiKey, ...app } = await newApp();
  const services = { ...app.services, recallLog: createRecallLog(app.services) };
  const client = new MemorySoda({ baseUrl: await serveApi(services), apiKey });
  return {
    client,
    services,
    open: (options = {}) => agentSession({ client, dataset: "ada", threadKey: "chat", ...options }),
  };
}

// The SDK gives every item this id when its provider gives none.
const id = "FAKE_ID";
const say = (text) => ({
  id,
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text }],
});
const call = (name, input, callId) => ({ id, type: "function_call", name, callId, arguments: JSON.stringify(input) });

function scriptedAgent(decide, tools = []) {
  const prompts = [];
  const reply = ({ input }) => ({ usage: new Usage(), output: [decide(prompts.push(input) - 1, input)].flat() });
  const model = {
    getResponse: async (request) => reply(request),
    async *getStreamedResponse(request) {
      yield { type: "response_done", response: { id, ...reply(request) } };
    },
  };
  return { agent: new Agent({ name: "Helper", model, tools }), prompts };
}

const using = (session) => ({ session, callModelInputFilter: session.callModelInputFilter, maxTurns: 200 });
const weather = (options = {}) =>
  tool({ name: "weather", description: "", parameters: z.object({}), execute: () => "Rain", ...options });
const asJson = (items) => JSON.parse(JSON.stringify(items));

const WAYS = {
  "with the filter": (agent, input, session) => run(agent, input, using(session)),
  "without the filter": (agent, input, session) => run(agent, input, { session }),
  async streamed(agent, input, session) {
    const result = await run(agent, input, { ...using(session), stream: true });
    await result.completed;
    return result;
  },
};

test.each(Object.keys(WAYS))("holds what the SDK's own session does, repeated words and ids too: %s", async (way) => {
  const { client, open } = await connect();
  await client.addFacts("ada", [{ predicate: "keeps", object: "bees", pinned: true }]);
  const script = (step) => (step % 2 === 0 ? [say("OK"), call("weather", {}, `call_${step}`)] : say("OK"));
  const [ours, theirs] = [scriptedAgent(script, [weather()]), scriptedAgent(script, [weather()])];
  const [kept, reference] = [open(), new MemorySession()];
  for (const session of [kept, kept, open(), kept]) {
    await WAYS[way](ours.agent, "Yes", session);
    await run(theirs.agent, "Yes", { session: reference });
  }
  expect(await open().getItems(100)).toEqual(asJson(await reference.getItems()));
  const isBlock = (item) => JSON.stringify(item).includes("user keeps bees");
  expect(ours.prompts.map((prompt) => prompt.filter((item) => !isBlock(item)))).toEqual(asJson(theirs.prompts));
  expect(ours.prompts.every((prompt) => prompt.some(isBlock))).toBe(way !== "without the filter");
});

test.each(["with the filter", "streamed"])("keeps a long run in its budget, and reads back: %s", async (way) => {
  const { client, open } = await connect();
  await client.addFacts("ada", [{ predicate: "keeps", object: "bees", pinned: true }]);
  const session = open({ maxContextWindow: 4000 });
  const secret = crypto.randomUUID();
  const noise = "ok: nothing to report\n".repeat(2000);
  const readLog = tool({
    name: "readLog",
    description: "",
    parameters: z.object({ page: z.number() }),
    execute: ({ page }) => (page === 0 ? `${noise}DEPLOY_KEY=${secret};\n${noise}` : noise.slice(0, 600)),
  });
  const { agent, prompts } = scriptedAgent(
    (step, input) => {
      if (step < 60) return call("readLog", { page: step }, `call_${step}`);
      if (step === 60) return call("searchThread", { q: "DEPLOY_KEY" }, "search");
      return say(/=([\w-]+);/.exec(JSON.stringify(input.at(-1)))?.[1] ?? "Nothing more.");
    },
    [readLog, ...session.tools.map(tool)],
  );
  expect((await WAYS[way](agent, "Find the key.", session)).finalOutput).toBe(secret);
  await WAYS[way](agent, "Thanks.", session);
  const sent = prompts.map((prompt) => JSON.stringify(prompt));
  expect(sent.findIndex((prompt) => prompt.includes(secret))).toBe(61);
  expect(sent.slice(0, -1).every((prompt) => /user keeps bees.*Find the key\./.test(prompt))).toBe(true);
  expect(Math.max(...prompts.map(realTokens))).toBeLessThanOrEqual(3600);
  expect(await session.getItems(1000)).toHaveLength(1 + 61 * 2 + 1 + 2);
});

test.each(["with the filter", "streamed"])("keeps later runs in the budget too, with reasoning: %s", async (way) => {
  const session = (await connect()).open({ maxContextWindow: 4000 });
  const thought = (step) => ({ id: `rs_${step}`, type: "reasoning", content: [{ type: "input_text", text: "Hm." }] });
  const script = (step) => [thought(step), step % 8 === 7 ? say("OK") : call("weather", {}, `call_${step}`)];
  const { agent, prompts } = scriptedAgent(script, [weather({ execute: () => "Rain, then sun. ".repeat(120) })]);
  for (const question of ["Today?", "Tomorrow?", "And then?"]) await WAYS[way](agent, question, session);
  expect(Math.max(...prompts.map(realTokens))).toBeLessThanOrEqual(3600);
  expect(await session.getItems(1000)).toHaveLength(3 * (1 + 7 * 3 + 2));
});

test.each(["the same", "another"])("resumes after an approval in %s process, storing each item once", async (which) => {
  const { client, open } = await connect();
  await client.addFacts("ada", [{ predicate: "keeps", object: "bees", pinned: true }]);
  const script = (step) => (step === 0 ? call("weather", {}, "call_1") : say("Take a coat."));
  const { agent, prompts } = scriptedAgent(script, [weather({ needsApproval: true })]);
  const session = open();
  const paused = await run(agent, "Do I need a coat?", using(session));
  const state = await RunState.fromString(agent, paused.state.toString());
  state.approve(state.getInterruptions()[0]);
  await run(agent, state, using(which === "another" ? open() : session));
  const kinds = (items) => items.map(({ role, type }) => role ?? type);
  expect(kinds(await open().getItems(100))).toEqual(["user", "function_call", "function_call_result", "assistant"]);
  expect(kinds(prompts[1])).toEqual(["user", "user", "function_call", "function_call_result"]);
});

test("follows a handoff to another agent", async () => {
  const { open } = await connect();
  const expert = scriptedAgent(() => say("It is the pump."));
  const front = scriptedAgent(() => call("transfer_to_Helper", {}, "call_1"));
  await run(front.agent.clone({ name: "Front", handoffs: [expert.agent] }), "It leaks.", using(open()));
  expect(expert.prompts[0]).toHaveLength(3);
  expect(await open().getItems(100)).toHaveLength(4);
});

test("what a handoff's filter or the session's callback leaves out does not reach the model", async () => {
  const { open } = await connect();
  const session = open();
  const expert = scriptedAgent(() => say("It is the pump."));
  const withoutRain = (items) => items.filter((item) => !JSON.stringify(item).includes("call_1"));
  const inputFilter = (data) => ({ ...data, preHandoffItems: withoutRain(data.preHandoffItems) });
  const script = (step) => call(step === 0 ? "weather" : "transfer_to_Helper", {}, `call_${step + 1}`);
  const front = scriptedAgent(script, [weather()]).agent;
  const handoffs = [handoff(expert.agent, { inputFilter })];
  await run(front.clone({ name: "Front", handoffs }), "It leaks.", using(session));
  expect(JSON.stringify(expert.prompts[0])).not.toContain("Rain");
  expect(expert.prompts[0]).toHaveLength(3);

  await run(expert.agent, "Hello.", { ...using(session), sessionInputCallback: (_history, added) => added });
  expect(expert.prompts[1]).toMatchObject([{ content: "Hello." }]);
  expect(await session.getItems(100)).toHaveLength(8);
});

test("clearing empties the conversation and keeps the memory, and popping takes both back", async () => {
  const { open } = await connect();
  const { agent, prompts } = scriptedAgent(() => say("Noted."));
  const session = open();
  await session.addItems([{ role: "system", content: "Be brief." }]);
  await run(agent, "My locker number is 214.", using(session));
  await session.addItems([{ role: "user", content: "My locker code is 9981." }]);
  expect(await session.popItem()).toEqual({ role: "user", content: "My locker code is 9981." });
  await session.clearSession();
  expect([await session.getItems(), await session.getItems(5), await session.popItem()]).toEqual([[], [], undefined]);

  await run(agent, "What is my locker number?", using(session));
  expect(prompts[1].map(({ content }) => content)).toEqual([
    expect.stringMatching(/^<memory>.*214/s),
    "What is my locker number?",
  ]);
  expect(JSON.stringify(prompts[1])).not.toContain("9981");
});

test.each(["with the filter", "streamed"].flatMap((way) => [true, false].map((runInParallel) => [way, runInParallel])))(
  "input that a guardrail blocks is not stored: %s, runInParallel %s",
  async (way, runInParallel) => {
    const { client, open, services } = await connect();
    const session = open();
    const { agent, prompts } = scriptedAgent(() => say("OK"));
    async function execute({ input }) {
      const isBlocked = JSON.stringify(input).includes("homework");
      if (isBlocked && runInParallel) await vi.waitUntil(() => prompts.length > 0, 30_000);
      return { tripwireTriggered: isBlocked };
    }
    const guarded = agent.clone({ inputGuardrails: [{ name: "No homework", runInParallel, execute }] });
    await expect(WAYS[way](guarded, "Do my homework.", session)).rejects.toThrow("guardrail");
    await services.recallLog.flush();
    expect(await tablesHolding(services.db, "homework")).toEqual([]);
    expect((await client.recall({ dataset: "ada", query: "homework" })).context).toBe("");
    await WAYS[way](guarded, "Hello.", session);
    expect(prompts.at(-1).map(({ content }) => content)).toEqual(["Hello."]);
    expect(await open().getItems(100)).toMatchObject([{ content: "Hello." }, say("OK")]);
  },
);

test("a long question is within the budget at the first model call, before it is stored", async () => {
  const session = (await connect()).open({ maxContextWindow: 4000 });
  const { agent, prompts } = scriptedAgent(() => say("OK"));
  for (const word of ["bees", "hens", "figs"]) await run(agent, `I like ${word}. `.repeat(400), using(session));
  expect(Math.max(...prompts.map(realTokens))).toBeLessThanOrEqual(3600);
  expect(await session.getItems(100)).toHaveLength(6);
});

test("a new question after an approval that was never given leaves no call without its result", async () => {
  const session = (await connect()).open();
  const script = (step) => (step === 0 ? call("weather", {}, "call_1") : say("OK"));
  const { agent, prompts } = scriptedAgent(script, [weather({ needsApproval: true })]);
  await run(agent, "Do I need a coat?", using(session));
  await run(agent, "Never mind.", using(session));
  expect(prompts[1].map(({ content }) => content)).toEqual(["Do I need a coat?", "Never mind."]);
});

test.each([false, true])(
  "a paused run that is resumed after forgetDataset stores nothing, stream: %s",
  async (stream) => {
    const { client, open } = await connect();
    const script = (step) => (step === 0 ? call("weather", {}, "call_1") : say("With lupus, take a coat."));
    const { agent } = scriptedAgent(script, [weather({ needsApproval: true })]);
    const paused = await run(agent, "I have lupus. Do I need a coat?", using(open()));
    await client.forgetDataset("ada");
    const state = await RunState.fromString(agent, paused.state.toString());
    state.approve(state.getInterruptions()[0]);
    const session = open();
    const resumed = await run(agent, state, { ...using(session), stream });
    await resumed.completed;
    expect(resumed.finalOutput).toContain("coat");
    expect(await open().getItems(100)).toEqual([]);
    await run(agent, "Hello.", using(session));
    expect(await open().getItems(100)).toHaveLength(2);
  },
);

test("a history that is given as a run's input stays out after forgetDataset", async () => {
  const { client, open } = await connect();
  const { agent } = scriptedAgent(() => say("OK"));
  const { history } = await run(agent, "I have lupus.", using(open()));
  await client.forgetDataset("ada");
  await run(agent, [...history, { role: "user", content: "I row." }], using(open()));
  expect(await open().getItems(100)).toMatchObject([{ content: "I row." }, say("OK")]);
});
