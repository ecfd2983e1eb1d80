import { describe, expect, it } from "vitest";
import { MemorySoda } from "@/client/memory-soda";
import { everydayModel } from "@/testing/everyday-facts";
import { DATASET, type PipelineApp, setUpPipelineApp } from "@/testing/pipeline-app";
import { serveApi } from "@/testing/serve-api";

const createApp = setUpPipelineApp();
const newApp = () => createApp({ model: everydayModel() });

const user = (content) => ({ role: "user", content });
const reply = (content) => ({ role: "assistant", content });
const refused = (code) => ({ cause: { code } });

async function transcript({ api }: PipelineApp, threadId: string) {
  return (await api.listMessages({ threadId, limit: 100 })).messages;
}
const said = async (app, threadId) => (await transcript(app, threadId)).map(({ content }) => content);

async function longTerm({ api }: PipelineApp, options = {}) {
  const include = ["raw", "episodes", "history"];
  return JSON.stringify(await api.recall({ dataset: DATASET, include, maxTokens: 5000, ...options }));
}

describe("deleting a message", () => {
  it("removes what rested on it alone, from asOf too, and rebuilds the summary", async () => {
    const app = await newApp();
    await app.converse(["I play cello."]);
    const threadId = await app.converse(["I keep bees. I play cello.", "The roof leaks."]);
    const before = app.clock.now().toISOString();
    const [{ messageId }] = await transcript(app, threadId);
    await app.api.deleteMessage({ threadId, messageId });

    expect(await longTerm(app)).not.toContain("bees");
    expect(await longTerm(app, { asOf: before })).not.toContain("bees");
    await app.drain();
    expect(await app.claims()).toEqual(["user plays cello"]);
    expect((await app.episodes()).map(({ summary }) => summary)).toEqual(["I play cello.", "The roof leaks."]);
    expect(await said(app, threadId)).toEqual(["The roof leaks."]);
  });

  it("no longer counts it as pending, and finds it in no other thread", async () => {
    const app = await newApp();
    const [threadId, other] = [await app.chat(["One", "Two"]), await app.chat([])];
    const [{ messageId }] = await transcript(app, threadId);
    await expect(app.api.deleteMessage({ threadId: other, messageId })).rejects.toMatchObject(refused("not_found"));
    await app.api.deleteMessage({ threadId, messageId });
    expect((await app.api.recall({ dataset: DATASET })).pending).toBe(1);
  });
});

it("deleting a thread keeps the facts that another told too, and what it superseded stays closed", async () => {
  const app = await newApp();
  await app.converse(["I live in Ghent. I play cello."]);
  const threadId = await app.converse(["I live in Tartu.", "I keep bees.", "I play cello."]);
  await longTerm(app);
  await app.api.deleteThread({ threadId });
  expect(await app.claims()).toEqual(["user plays cello"]);
  expect(await longTerm(app)).not.toMatch(/Tartu|bees/);
  expect(await app.episodes()).toHaveLength(1);
  await expect(app.api.getThread({ threadId })).rejects.toMatchObject(refused("not_found"));
});

it("rewinding brings back what the retired messages displaced, and the log keeps them", async () => {
  const app = await newApp();
  const threadId = await app.converse(["I live in Ghent.", reply("Nice.")]);
  await app.api.addMessages({ threadId, messages: [user("I live in Tartu."), reply("Tartu it is.")] });
  await app.api.endThread({ threadId });
  await app.drain();
  expect(await app.claims()).toEqual(["user lives in Tartu"]);

  expect(await app.api.rewind({ threadId, toSequence: 2 })).toMatchObject({ threadId, retired: 2 });
  await app.drain();
  expect(await app.claims()).toEqual(["user lives in Ghent"]);
  expect(await longTerm(app)).not.toContain("Tartu");
  expect(await app.episodes()).toHaveLength(1);
  expect((await app.api.prepare({ threadId })).messages).toEqual([user("I live in Ghent."), reply("Nice.")]);
  const [{ messages }] = (await app.api.exportDataset({ dataset: DATASET })).threads;
  expect(messages.map(({ retiredAt }) => retiredAt !== undefined)).toEqual([false, false, true, true]);
});

it("a dry run changes nothing, through the client or a query string", async () => {
  const app = await newApp();
  const threadId = await app.converse(["I keep bees."]);
  const [[{ messageId }], [{ episodeId }]] = [await transcript(app, threadId), await app.episodes()];
  const { exportedAt: _, ...before } = await app.api.exportDataset({ dataset: DATASET });
  const baseUrl = await serveApi(app.services);
  const client = new MemorySoda({ baseUrl, apiKey: app.apiKey });
  const dryRun = { dryRun: true };
  const headers = { authorization: `Bearer ${app.apiKey}` };
  const replies = [
    await client.deleteFacts(DATASET, { filter: { q: "bees" }, ...dryRun }),
    await client.deleteMessage(threadId, messageId, dryRun),
    await client.deleteThread(threadId, dryRun),
    await client.rewind(threadId, 0, dryRun),
    await client.forgetDataset(DATASET, dryRun),
    await (await fetch(`${baseUrl}/v1/threads/${threadId}?dryRun=true`, { method: "DELETE", headers })).json(),
  ];
  for (const { erased } of replies) expect(erased).toMatchObject({ dryRun: true, facts: [{ object: "bees" }] });
  expect(await client.deleteEpisode(episodeId, dryRun)).toMatchObject({ deleted: false });
  expect(await app.api.exportDataset({ dataset: DATASET })).toMatchObject(before);
});
