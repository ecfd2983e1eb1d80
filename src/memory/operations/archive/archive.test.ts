import { createHash } from "node:crypto";
import { describe, expect, it, vi } from "vitest";
import { MemorySoda } from "@/client";
import { everydayModel } from "@/testing/everyday-facts";
import { DATASET, type PipelineApp, setUpPipelineApp } from "@/testing/pipeline-app";
import { request } from "@/testing/request";
import { scriptedEmbedder } from "@/testing/scripted-models";
import { serveApi } from "@/testing/serve-api";
import { openEmbeddedCopy } from "@/testing/test-database";
import { sections } from "./sections";

// With TEST_DATABASE_URL, the second is Postgres.
const createEmbeddedApp = setUpPipelineApp(openEmbeddedCopy);
const createApp = setUpPipelineApp();
const models = () => ({ model: everydayModel(), embedder: scriptedEmbedder() });

const dataset = DATASET;
const refused = (code, message = /./) => ({ cause: { code, message: expect.stringMatching(message) } });

async function archiveOf({ api }: PipelineApp, name = dataset) {
  let text = "";
  for await (const record of await api.archiveDataset({ dataset: name })) text += `${JSON.stringify(record)}\n`;
  return text;
}

/** Fills a dataset with a row of every kind, and gives the instants between its changes. */
async function live(app: PipelineApp) {
  const { api, clock } = app;
  const instants = [];
  const mark = () => {
    instants.push(clock.now().toISOString());
    clock.advance(60_000);
  };
  const factAbout = async (q) => ({ dataset, factId: (await api.listFacts({ dataset, q })).facts[0].factId });
  const awkward = {
    role: "user",
    content: "\ufeffNUL \0, half \ud83d, \u2028 and 花生",
    createdAt: "2020-05-04T21:45:00-07:00",
  };
  mark();
  const first = await app.converse([awkward, "I live in Ghent.", "I keep bees.", "The roof leaks."], {
    key: "first",
    tags: ["home"],
    metadata: { z: 1, a: { b: null } },
  });
  mark();
  const unsaid = { role: "user", content: "Forget this.", id: "unsaid" };
  const second = await app.converse(["I live in Tartu.", "I play cello.", unsaid], { key: "second", scope: "support" });
  await app.converse(["I live in Tartu.", "I keep bees.", { role: "assistant", content: "Noted." }]);
  mark();
  const knows = (object) => ({ predicate: "knows", object, objectType: "PERSON" });
  await api.addFacts({
    dataset,
    facts: [knows("Bob"), knows("Robert"), { predicate: "likes", object: "figs", pinned: true }],
  });
  mark();
  for (const text of ["Bees swarm in May.", "Bees swarm in June."]) await api.putNote({ dataset, key: "bees", text });
  await api.editFact({ ...(await factAbout("figs")), object: "plums" });
  mark();
  const { entities } = await api.listEntities({ dataset });
  const [entityId, intoEntityId] = ["Bob", "Robert"].map(
    (name) => entities.find((each) => each.name === name).entityId,
  );
  await api.mergeEntities({ dataset, entityId, intoEntityId });
  mark();
  const { facts } = await api.listFacts({ dataset, q: "Ghent", includeInvalidated: true });
  await api.restoreFact({ dataset, factId: facts.find(({ scope }) => scope === null).factId });
  mark();
  await api.deleteFact(await factAbout("cello"));
  await api.rewind({ threadId: second, toSequence: 2 });
  const { messageId } = await api.addMessage({ threadId: second, ...unsaid });
  await api.deleteMessage({ threadId: second, messageId });
  await api.compact({ threadId: first });
  await app.drain();
  mark();
  await api.addMessage({ threadId: second, role: "user", content: "I play cello." });
  await app.drain();
  mark();
  return instants;
}

async function readsOf({ api, clock, services }: PipelineApp, instants: string[], name = dataset) {
  const reads = [];
  const include = ["raw", "episodes", "history"];
  for (const asOf of [undefined, ...instants]) {
    for (const query of [undefined, "Where do I live?", "bees and plums"]) {
      clock.set("2026-08-15T12:20:00Z");
      // The test's clock ticks as it is read, and a first recall reads it more often than a later one.
      const stopped = vi.spyOn(services, "now").mockReturnValue(clock.now());
      reads.push(await api.recall({ dataset: name, query, asOf, include, scope: query && "support" }));
      stopped.mockRestore();
    }
    reads.push(await api.listFacts({ dataset: name, asOf, includeInvalidated: true }));
  }
  const { threads } = await api.listThreads({ dataset: name });
  for (const { threadId } of threads) reads.push(await api.prepare({ threadId }));
  const { exportedAt: _, ...exported } = await api.exportDataset({ dataset: name });
  return JSON.stringify([threads, exported, reads], (key, value) => (key === "projectId" ? undefined : value), 1);
}

/** An archive with these lines, and the end that makes it whole. */
function sealed(records: object[]) {
  const text = records.map((record) => `${JSON.stringify(record)}\n`).join("");
  const sha256 = createHash("sha256").update(text).digest("hex");
  return `${text}${JSON.stringify({ kind: "end", records: records.length, sha256 })}\n`;
}
const recordsIn = (text: string) =>
  text
    .trim()
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

it("moves from the embedded database to another with the same transcripts, and the same recall for any asOf", async () => {
  const [from, to] = [await createEmbeddedApp(models()), await createApp(models())];
  const instants = await live(from);
  const client = new MemorySoda({ baseUrl: await serveApi(from.services), apiKey: from.apiKey });
  const target = new MemorySoda({ baseUrl: await serveApi(to.services), apiKey: to.apiKey });
  const restored = await target.restoreArchive(dataset, client.archiveDataset(dataset));
  expect(restored).toMatchObject({ status: "restored", keptIds: true });
  expect(Object.keys(restored.records)).toEqual(sections.map(({ kind }) => kind));
  await to.drain();

  const expected = await readsOf(from, instants);
  expect(expected).toContain("user lives in Ghent");
  expect(await readsOf(to, instants)).toBe(expected);
  expect(recordsIn(await archiveOf(to)).slice(1)).toEqual(recordsIn(await archiveOf(from)).slice(1));
});

it("restores beside the original under new ids, and the two then go their own ways", async () => {
  const app = await createApp(models());
  const instants = await live(app);
  const original = await readsOf(app, instants);
  expect(await app.api.restoreArchive({ dataset: "copy", text: await archiveOf(app) })).toMatchObject({
    keptIds: false,
  });
  await app.drain();
  const withoutIds = (text) => text.replace(/(-[0-9a-f]{2})[0-9a-f]{10}"/g, '$1"').replaceAll('"copy"', `"${dataset}"`);
  expect(withoutIds(await readsOf(app, instants, "copy"))).toBe(withoutIds(original));
  await app.api.forgetDataset({ dataset: "copy" });
  expect(await readsOf(app, instants)).toBe(original);
});

describe("a restore", () => {
  async function small() {
    const app = await createApp(models());
    await app.converse(["I keep bees.", "The roof leaks."]);
    const copy = (text, options = {}) => app.api.restoreArchive({ dataset: "copy", text, ...options });
    const isEmpty = async () => (await app.api.exportDataset({ dataset: "copy" })).threads.length === 0;
    return { app, text: await archiveOf(app), copy, isEmpty };
  }

  it("refuses an archive that is cut off anywhere, and then takes the whole one", async () => {
    const { text, copy, isEmpty } = await small();
    for (const end of [text.indexOf("\n") + 1, text.length >> 1, text.lastIndexOf("\n{") + 1, text.length - 5]) {
      await expect(copy(text.slice(0, end))).rejects.toMatchObject(refused("invalid", /cut off/));
      expect(await isEmpty()).toBe(true);
    }
    expect(await copy(`\ufeff${text.replaceAll("\n", "\r\n\r\n")}`)).toMatchObject({ status: "restored" });
  });

  it.each([
    ["another kind of file", () => '{"role":"user","content":"Hello"}\n', /not a Soda archive/],
    ["a later version", (text) => text.replace('"version":2', '"version":3'), /version 3/],
    ["a changed word", (text) => text.replace("roof", "boat"), /checksum/],
    ["a missing line", (text) => text.replace(/\n\{"kind":"span".*/, ""), /checksum/],
    ["a wrong value", (text) => text.replace('"memory":"semantic"', '"memory":7'), /Line 3 .* memory/],
    [
      "a setting out of bounds",
      (text) => text.replace('"settings":{}', '"settings":{"episodic":{"maxMessages":"x"}}'),
      /Line 2/,
    ],
    [
      "a row that comes twice",
      (text) => sealed(recordsIn(text).flatMap((r) => (r.kind === "span" ? [r, r] : [r]))),
      /twice/,
    ],
  ])("refuses %s", async (_, spoil, message) => {
    const { text, copy, isEmpty } = await small();
    await expect(copy(spoil(text))).rejects.toMatchObject(refused("invalid", message));
    expect(await isEmpty()).toBe(true);
  });

  it("lets no id in an archive reach another dataset's rows", async () => {
    const { app, text, copy } = await small();
    const theirs = recordsIn(text);
    const ours = JSON.parse(JSON.stringify(theirs).replace(/"0([0-9a-f]{7}-)/g, '"f$1'));
    const links = sections.flatMap(({ kind, links = {} }) => Object.entries(links).map((link) => [kind, ...link]));
    let tried = 0;
    for (const [kind, column, linkedKind] of links) {
      const row = ours.find((record) => record.kind === kind);
      if (!row) continue;
      const { id } = theirs.find((record) => record.kind === linkedKind);
      const reaching = ours.map((record) => (record === row ? { ...row, [column]: id } : record));
      await expect(copy(sealed(reaching)), `${kind}.${column}`).rejects.toMatchObject(
        refused("invalid", /does not hold/),
      );
      tried++;
    }
    expect(tried).toBeGreaterThan(12);
    expect(recordsIn(await archiveOf(app)).slice(1)).toEqual(theirs.slice(1));
    expect(await copy(sealed(ours))).toMatchObject({ status: "restored", keptIds: true });
  });

  it("shows nothing until the last piece, goes on where it stopped, and happens once", async () => {
    const { text, copy, isEmpty } = await small();
    const { archiveId } = await copy(text.slice(0, 400), { last: false });
    const piece = (offset, end) => copy(text.slice(offset, end), { archiveId, offset, last: end === undefined });
    await piece(400, 900);
    await expect(piece(1000, 1100)).rejects.toMatchObject(refused("conflict", /offset 900/));
    expect(await copy(text.slice(0, 500), { last: false })).toMatchObject({ status: "receiving", received: 900 });
    expect(await isEmpty()).toBe(true);
    expect(await piece(700)).toMatchObject({ status: "restored", records: { message: 2 } });
    expect(await copy(text)).toMatchObject({ status: "already_restored" });
  });

  it("never writes over a dataset that holds something", async () => {
    const { app, text } = await small();
    await expect(app.api.restoreArchive({ dataset, text })).rejects.toMatchObject(refused("conflict", /not empty/));
  });

  it("carries a message as large as a request, from REST's JSON Lines", async () => {
    const app = await createApp();
    const content = '"é'.repeat(900_000);
    await app.chat([{ role: "tool", tool_call_id: "1", content }]);
    const url = await serveApi(app.services);
    const { text } = await request(url, `GET /v1/memory/recall/datasets/${dataset}/archive`, { token: app.apiKey });
    await new MemorySoda({ baseUrl: url, apiKey: app.apiKey }).restoreArchive("copy", text);
    const { threads } = await app.api.exportDataset({ dataset: "copy" });
    expect(threads[0].messages[0].content === content).toBe(true);
  });
});

it("restores again into a dataset whose threads were deleted, and says what to do while some are left", async () => {
  const app = await createApp({ model: everydayModel() });
  const threadIds = [await app.converse(["I keep bees."], { key: "a" }), await app.converse(["I play cello."])];
  const text = await archiveOf(app);
  await app.api.forgetDataset({ dataset });
  await app.api.restoreArchive({ dataset, text });
  await app.api.deleteThread({ threadId: threadIds[0] });
  await expect(app.api.restoreArchive({ dataset, text })).rejects.toThrow(/Forget it first/);
  await app.api.recall({ dataset });
  await app.api.deleteThread({ threadId: threadIds[1] });
  expect(await app.api.restoreArchive({ dataset, text })).toMatchObject({ status: "restored", keptIds: true });
  expect((await app.claims()).sort()).toEqual(["user keeps bees", "user plays cello"]);
  expect((await app.api.recall({ dataset, query: "bees cello" })).context).toMatch(/bees.*cello|cello.*bees/s);
});

it("writes only a few archives at once, so that they leave connections to other requests", async () => {
  const app = await createApp();
  await app.chat(["I keep bees."]);
  const { db } = app.services;
  const transaction = db.transaction.bind(db);
  let [open, mostOpen] = [0, 0];
  const spy = vi.spyOn(db, "transaction").mockImplementation((work, options) => {
    if (options?.accessMode !== "read only") return transaction(work, options);
    mostOpen = Math.max(mostOpen, ++open);
    return transaction(work, options).finally(() => open--);
  });
  const texts = await Promise.all(Array.from({ length: 12 }, () => archiveOf(app)));
  spy.mockRestore();
  expect(texts.filter((text) => text.includes("I keep bees."))).toHaveLength(12);
  expect([1, 2]).toContain(mostOpen);
});
