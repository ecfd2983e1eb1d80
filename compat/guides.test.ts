import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "@/server/listen";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { checkTypes, runSample, samplesOf } from "./guides";

const newApp = setUpTestApp();
const text = "Noted.";

/** What a scripted model answers at each provider's path. An agent calls its tool once, on its first request. */
const REPLIES = {
  "/chat/completions": (id) => ({
    id,
    choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", content: text, refusal: null } }],
  }),
  "/v1/messages": (id) => ({ id, type: "message", role: "assistant", content: [{ type: "text", text }] }),
  "/responses": (id) => ({
    id,
    output: [
      id === "1"
        ? { type: "function_call", id: "fc_1", call_id: "call_1", name: "weather", arguments: '{"city":"Ghent"}' }
        : { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] },
    ].map((item) => ({ ...item, status: "completed" })),
  }),
};

async function setUp() {
  const app = await newApp();
  const requests = [];
  const { http, port, drain } = await listen({ HOST: "127.0.0.1", PORT: 0 });
  http.on("request", async (request, response) => {
    const reply = REPLIES[request.url](String(requests.push(await json(request))));
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  });
  onTestFinished(drain);
  const provider = `http://127.0.0.1:${port}`;
  const env = {
    ...{ MEMORY_SODA_BASE_URL: await serveApi(app.services), MEMORY_SODA_API_KEY: app.apiKey, CHAT_MODEL: "scripted" },
    ...{ OPENAI_BASE_URL: provider, OPENAI_API_BASE: provider, OPENAI_API_KEY: "unused" },
    ...{ ANTHROPIC_BASE_URL: provider, ANTHROPIC_API_KEY: "unused" },
  };
  return { ...app, env, requests };
}

test.each([
  ["other-sdks.md", "ts", 0],
  ["other-sdks.md", "ts", 1],
  ["other-sdks.md", "python", 0],
  ["other-sdks.md", "python", 1],
])("%s: its %s sample %i keeps a conversation, and remembers it in the next", async (guide, language, index) => {
  const { api, env, requests } = await setUp();
  expect(await runSample(language, samplesOf(guide, language)[index], { env })).toBe("Noted.\n");
  const said = requests.map(({ messages }) => messages.filter(({ role }) => role !== "system"));
  expect(said.map((messages) => messages.map(({ role }) => role))).toEqual([
    ["user"],
    ["user", "assistant", "user"],
    ["user"],
  ]);
  expect(requests[2].system ?? requests[2].messages[0].content).toContain("I keep bees on my roof.");
  const { threads } = await api.listThreads({ dataset: "ada" });
  expect(threads.map(({ key, messageCount }) => [key, messageCount])).toEqual([
    ["friday", 2],
    ["monday", 4],
  ]);
});

const agentSample = () => samplesOf("long-runs.md", "ts").find((code) => code.includes("@openai/agents"));

test("long-runs.md: an agent calls a tool, is restarted, and goes on with its history and its memory", async () => {
  const { env, requests } = await setUp();
  const code = agentSample();
  for (const [, ...args] of samplesOf("long-runs.md", "sh")[0].matchAll(/agent\.ts (\w+) "(.*)"/g)) {
    expect(await runSample("ts", code, { env, args })).toBe("Noted.\n");
  }
  const [, , resumed, fresh] = requests.map(({ input }) => input);
  expect(resumed).toMatchObject([
    { role: "user", content: "I live in Ghent. Will it rain?" },
    { type: "function_call", call_id: "call_1" },
    { type: "function_call_output", call_id: "call_1", output: "Rain in Ghent." },
    { role: "assistant", id: "msg_2" },
    { role: "user", content: "So do I need a coat?" },
  ]);
  expect(JSON.stringify(requests)).not.toContain("itemId");
  expect(fresh).toMatchObject([
    { content: expect.stringMatching(/^<memory>.*I live in Ghent/s) },
    { content: "Where do I live?" },
  ]);
});

// The other guides import none of this folder's packages, so `npm test` compiles them.
test("the guides' TypeScript fits the types of its packages", async () => {
  const samples = ["mem0.md", "other-sdks.md"].flatMap((guide) => samplesOf(guide, "ts"));
  expect(await checkTypes([...samples, agentSample()])).toBe("");
});
