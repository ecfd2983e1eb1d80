import { eq } from "drizzle-orm";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { SodaError } from "@/contract/errors";
import { MINUTE_MS } from "@/contract/time";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { entities, facts } from "@/db/schema/facts";
import { installation } from "@/db/schema/projects";
import { findOrCreateDataset } from "@/memory/core/find-dataset";
import { factText } from "@/memory/facts/claims/wording";
import { rememberEmbeddingModel } from "@/models/embedding/remembered-model";
import { startModelServer } from "@/testing/model-server";
import { scriptedEmbedder } from "@/testing/scripted-models";
import { setUpTestApp } from "@/testing/test-app";
import { testModels } from "@/testing/test-models";
import { embedBacklog } from "./embed-backlog";
import { embeddingProgress } from "./embedding-progress";

const newApp = setUpTestApp();
let app;
let db;

// The job reads every project, so each test starts with nothing in the database.
beforeEach(async () => {
  app = await newApp();
  db = app.services.db;
  await db.delete(datasets);
  await db.delete(installation);
});

const using = (embedder) => ({ ...app.services, models: { language: () => null, embedder } });
const progressOf = (embedder) => embeddingProgress(using(embedder), { projectId: app.projectId });
const numbered = (count) => Array.from({ length: count }, (_, n) => `thing ${n}`);

async function addEntities(dataset, names) {
  const ctx = { ...app.services, access: { projectId: app.projectId, onlyDataset: null } };
  const { id: datasetId } = await findOrCreateDataset(ctx, dataset);
  await db
    .insert(entities)
    .values(names.map((name) => ({ datasetId, name, normalName: name, type: "THING", version: 0 })));
  return datasetId;
}

describe("the embedding backlog", () => {
  it("covers passages, facts, entities and episodes, and shows recall each change", async () => {
    const datasetId = await addEntities("ann", ["\ufeffcello"]);
    const { threadId } = await app.api.createThread({ dataset: "ann" });
    await app.api.addMessage({ threadId, role: "user", content: "I keep bees." });
    const now = app.clock.now();
    const fact = { datasetId, scope: "", subject: "user", predicate: "works_at", object: "Norvik", slot: "s" };
    const stored = { words: "", subjectKey: "", predicateKey: "", objectKey: "", recordedAt: now, version: 0 };
    await db.insert(facts).values([
      { ...fact, ...stored },
      { ...fact, ...stored, object: "", deletedAt: now },
    ]);
    const times = { startedAt: now, endedAt: now, createdAt: now, updatedAt: now };
    const episode = {
      datasetId,
      threadId,
      scope: "",
      toSequence: 2,
      messageCount: 1,
      tokenCount: 1,
      version: 0,
      ...times,
    };
    await db.insert(episodes).values([
      { ...episode, fromSequence: 1, status: "completed", summary: "Bees came up." },
      { ...episode, fromSequence: 2, status: "pending" },
    ]);

    const embedder = scriptedEmbedder();
    expect(await progressOf(embedder)).toEqual({ model: embedder.name, embedded: 0, remaining: 4, refused: 0 });
    expect(await embedBacklog(using(embedder))).toEqual({ embedded: 4, more: false });
    expect(embedder.calls.flatMap(({ texts }) => texts.map((text) => text.trim())).sort()).toEqual(
      ["Bees came up.", "I keep bees.", "cello", factText(fact)].sort(),
    );
    expect(await progressOf(embedder)).toMatchObject({ embedded: 4, remaining: 0 });
    const [row] = await db.select().from(facts).where(eq(facts.object, "Norvik"));
    const [expected] = await embedder.embed([factText(fact)], "document", embedder.calls[0].call);
    expect(row.version).toBeGreaterThan(0);
    for (const [index, value] of expected.entries()) expect(row.embedding[index]).toBeCloseTo(value, 3);
    expect(await embedBacklog(using(embedder))).toEqual({ embedded: 0, more: false });
  });

  it("stores a batch in parts on the embedded database, each vector with its own row", async () => {
    await addEntities("ann", numbered(25));
    const embedder = scriptedEmbedder();
    expect(await embedBacklog({ ...using(embedder), isEmbedded: true })).toEqual({ embedded: 25, more: false });
    const rows = await db.select().from(entities);
    expect(new Set(rows.map(({ version }) => version)).size).toBe(3);
    for (const { name, embedding } of rows) {
      const [expected] = await embedder.embed([name], "document", embedder.calls[0].call);
      for (const [index, value] of expected.entries()) expect(embedding[index]).toBeCloseTo(value, 3);
    }
  });

  it.each([64, 32])("moves to another model of %i dimensions, with each vector naming its own", async (dimensions) => {
    await addEntities("ann", numbered(230));
    await embedBacklog(using(scriptedEmbedder({ name: "m", vectorOf: () => Array(64).fill(1) })));
    for (const name of ["z", "a"]) {
      const next = scriptedEmbedder({ name, dimensions });
      expect(await embedBacklog(using(next), { budgetMs: 0 })).toEqual({ embedded: 100, more: true });
      const moved = (await db.select().from(entities)).filter((row) => row.embeddingModel === name);
      expect(moved.map(({ embedding }) => [embedding.length, new Set(embedding).size > 1])).toEqual(
        Array(100).fill([dimensions, true]),
      );
      const restarted = scriptedEmbedder({ name, dimensions });
      expect(await embedBacklog(using(restarted))).toEqual({ embedded: 130, more: false });
    }
  });

  it("takes datasets in turn, so that an import does not hold up another's message", async () => {
    await addEntities("import", numbered(500));
    const small = await addEntities("ann", ["cello"]);
    const embedder = scriptedEmbedder();
    await embedBacklog(using(embedder), { budgetMs: 0 });
    await embedBacklog(using(embedder), { budgetMs: 0 });
    expect(embedder.calls.map(({ call }) => call.datasetId)).toContain(small);
    expect(await progressOf(embedder)).toMatchObject({ remaining: 400 });
  });

  it("stores no vector for text that changed or went while the model worked", async () => {
    await addEntities("ann", ["old name", "doomed", "steady"]);
    const forgotten = await addEntities("bob", ["secret"]);
    const meanwhile = {
      "old name": () => db.update(entities).set({ name: "new name" }).where(eq(entities.name, "old name")),
      doomed: () => db.delete(entities).where(eq(entities.name, "doomed")),
      secret: () => db.delete(datasets).where(eq(datasets.id, forgotten)),
    };
    const embedder = scriptedEmbedder({
      async vectorOf(text) {
        await meanwhile[text]?.();
        return text === "old name" ? [1, 0] : [0, 1];
      },
    });
    await embedBacklog(using(embedder));
    const rows = await db.select().from(entities).orderBy(entities.name);
    expect(rows.map(({ name, embedding }) => [name, ...embedding])).toEqual([
      ["new name", 0, 1],
      ["steady", 0, 1],
    ]);
  });

  it("sets aside a text that the model refuses, and embeds the rest", async () => {
    await addEntities("ann", numbered(20));
    const embedder = scriptedEmbedder({ vectorOf: (text) => (text === "thing 7" ? Array(64).fill(0) : undefined) });
    await embedBacklog(using(embedder));
    expect(await progressOf(embedder)).toMatchObject({ embedded: 19, refused: 1, remaining: 0 });
  });

  it.each([
    ["too few vectors", () => []],
    ["zero vectors", (texts) => texts.map(() => [0, 0])],
    ["an error", () => new Response("", { status: 400 })],
  ])("writes nothing and blames no text while the model gives only %s", async (_, embed) => {
    const server = await startModelServer({ embed });
    onTestFinished(() => server.close());
    const { embedder } = await testModels(db, server.googleEnv);
    await addEntities("ann", numbered(230));
    await expect(embedBacklog(using(embedder))).rejects.toThrow(/^google:gemini-embedding-001@768 /);
    expect(await progressOf(embedder)).toMatchObject({ embedded: 0, refused: 0, remaining: 230 });
    expect(server.requests).toHaveLength(2);
  });

  it("stops at a rate limit, and passes on the wait", async () => {
    await addEntities("ann", numbered(5));
    const limit = new SodaError("rate_limited", "Wait.", { retryAfterMs: 41_200 });
    const embedder = scriptedEmbedder({ vectorOf: () => Promise.reject(limit) });
    await expect(embedBacklog(using(embedder))).rejects.toBe(limit);
    expect(embedder.calls).toHaveLength(1);
  });

  it("is left to the instance that booted last, until that one is gone", async () => {
    await addEntities("ann", numbered(3));
    const [first, last] = ["first", "last"].map((name) => using(scriptedEmbedder({ name })));
    await rememberEmbeddingModel(db, "last", app.clock.now());
    const counts = [];
    for (let sweep = 0; sweep < 4; sweep++) {
      counts.push((await embedBacklog(first)).embedded, (await embedBacklog(last)).embedded);
      app.clock.advance(10 * MINUTE_MS);
    }
    expect(counts).toEqual([0, 3, 0, 0, 0, 0, 0, 0]);
    app.clock.advance(10 * MINUTE_MS);
    expect((await embedBacklog(first)).embedded).toBe(3);
    expect((await embedBacklog(last)).embedded).toBe(0);
  });
});
