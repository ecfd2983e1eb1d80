import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { messages } from "@/db/schema/threads";
import { setUpTestApp } from "@/testing/test-app";

const newApp = setUpTestApp();

async function newThread(options = {}, appOptions = {}) {
  const app = await newApp(appOptions);
  const { threadId } = await app.api.createThread({ dataset: "u_1", ...options });
  return { ...app, threadId };
}

const said = (content, rest = {}) => ({ role: "user", content, ...rest });
const contents = (page) => page.messages.map((message) => message.content);

test("returns each dialect as it was sent, with NUL, half a surrogate pair and unknown fields", async () => {
  const { api, threadId } = await newThread();
  const sent = [
    said("a\0b \ud83d c", { name: "Ana\0", metadata: { note: "\0\udc00" }, custom: { z: 1, a: [null] } }),
    { role: "assistant", content: null, tool_calls: [{ id: "a\0", function: { name: "f", arguments: "{}" } }] },
    { role: "tool", tool_call_id: "a\0", name: "f", content: "" },
    { role: "assistant", content: [{ input: { z: 1, a: 2 }, name: "f", id: "b", type: "tool_use" }] },
    said([{ type: "tool_result", tool_use_id: "b", content: [{ type: "text", text: "\ud83d" }] }]),
    { role: "assistant", parts: [{ type: "text", text: "<|endoftext|>", providerOptions: { google: { sig: "x" } } }] },
  ];
  await api.addMessages({ threadId, messages: sent });

  const listed = (await api.listMessages({ threadId })).messages;
  expect(listed).toMatchObject(sent);
  expect(JSON.stringify(listed[3].content)).toBe(JSON.stringify(sent[3].content));
  const exported = [];
  for await (const message of await api.exportThread({ threadId })) exported.push(message);
  expect(exported).toEqual(listed);
});

test("stores a resent batch once and in order, though all its messages share one time", async () => {
  const { api, threadId } = await newThread();
  const [m1, m2, m3] = ["m1", "m2", "m3"].map((id) => said(id, { id, createdAt: "2026-05-04T21:45:00-07:00" }));
  await api.addMessages({ threadId, messages: [m1] });
  const [first, again] = await Promise.all([1, 2].map(() => api.addMessages({ threadId, messages: [m1, m2, m3, m3] })));

  expect(again).toEqual(first);
  expect(first.messages.map((message) => message.sequenceNumber)).toEqual([1, 2, 3, 3]);
  const page = await api.listMessages({ threadId });
  expect(page).toMatchObject({ total: 3, hasMore: false, messages: [{ id: "m1" }, { id: "m2" }, { id: "m3" }] });
  expect(page.messages[0].createdAt).toBe("2026-05-04T21:45:00.000-07:00");
});

test("refuses a known id with other content, and stores nothing of that batch", async () => {
  const { api, threadId } = await newThread();
  await api.addMessage({ threadId, ...said("tea", { id: "m1" }) });
  const batch = api.addMessages({ threadId, messages: [said("new"), said("coffee", { id: "m1" })] });
  await expect(batch).rejects.toMatchObject({ cause: { code: "conflict" } });
  expect(contents(await api.listMessages({ threadId }))).toEqual(["tea"]);
});

test("refuses a message with no content", async () => {
  const { api, threadId } = await newThread();
  for (const message of [{ role: "user" }, said(null), said(7), said(["bare"]), { role: "robot", content: "hi" }]) {
    await expect(api.addMessage({ threadId, ...message })).rejects.toMatchObject({ code: "BAD_REQUEST" });
  }
});

test("numbers concurrent writes without a gap or a repeat", async () => {
  const { api, threadId } = await newThread();
  const added = await Promise.all([..."abcdefgh"].map((text) => api.addMessage({ threadId, ...said(text) })));
  expect(added.map((message) => message.sequenceNumber).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
});

test.each(["asc", "desc"])("pages %s through rows of one instant, each once, with writes between", async (order) => {
  const { api, threadId } = await newThread();
  const write = (texts) =>
    api.addMessages({
      threadId,
      messages: [...texts].map((text) => said(text, { createdAt: "2026-01-01T00:00:00Z" })),
    });
  await write("abcdefg");
  const seen = [];
  let cursor = {};
  for (const written of ["h", "i", "", ""]) {
    const page = await api.listMessages({ threadId, limit: 3, order, ...cursor });
    seen.push(...contents(page));
    if (!page.hasMore) break;
    cursor = { [order === "asc" ? "after" : "before"]: page.messages.at(-1).sequenceNumber };
    await write(written);
  }
  expect(seen.join("")).toBe(order === "asc" ? "abcdefghi" : "gfedcba");
});

test("gives the messages just before a cursor, oldest first", async () => {
  const { api, threadId } = await newThread();
  await api.addMessages({ threadId, messages: [..."abcdef"].map((text) => said(text)) });
  expect(contents(await api.listMessages({ threadId, before: 6, limit: 2 }))).toEqual(["d", "e"]);
});

test.each([
  [{}, "semantic"],
  [{ semantic: { enabled: false } }, "episodic"],
  [{ episodic: { enabled: false } }, "none"],
])("under %j, fixes what a message may become as %s", async (settings, memory) => {
  const { api, threadId, services } = await newThread({ settings });
  await api.addMessage({ threadId, ...said("I keep bees") });
  expect(await services.db.select().from(messages).where(eq(messages.threadId, threadId))).toMatchObject([{ memory }]);
});

test("sums the tokens that were given, and times the thread by its messages", async () => {
  const { api, threadId } = await newThread();
  expect(await api.getThreadStats({ threadId })).toMatchObject({ tokenUsage: null, sessionDuration: null });
  await api.addMessages({
    threadId,
    messages: [
      said("a", { createdAt: "2026-01-01T00:00:00Z" }),
      said("b", { createdAt: "2026-01-01T00:00:05Z", tokens: { input: 10, output: 5 } }),
      said("c", { createdAt: "2026-01-01T01:01:30+01:00", tokens: { total: 25 } }),
    ],
  });
  expect(await api.getThreadStats({ threadId })).toMatchObject({
    messageCount: 3,
    tokenUsage: { totalInput: 10, totalOutput: 5, totalTokens: 40, averagePerMessage: 20 },
    sessionDuration: { ms: 90_000, seconds: 90 },
  });
});
