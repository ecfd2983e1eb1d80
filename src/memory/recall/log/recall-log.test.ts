import { eq, sql } from "drizzle-orm";
import { expect, it, vi } from "vitest";
import { DAY_MS } from "@/contract/time";
import { datasets } from "@/db/schema/datasets";
import { recalls } from "@/db/schema/recalls";
import { changeDataset } from "@/memory/core/change-dataset";
import { applyPlan } from "@/memory/erasure/apply-plan";
import { planOf, withMessages } from "@/memory/erasure/plan";
import { drainPipeline } from "@/testing/drain-pipeline";
import { setUpInspectedApp } from "@/testing/inspected-app";

const createApp = setUpInspectedApp();
const dataset = "user_1";

async function told(options = {}) {
  const app = await createApp(options);
  const { threadId } = await app.api.createThread({ dataset });
  const { messageId } = await app.api.addMessage({
    threadId,
    role: "user",
    content: "I keep a quokka. The roof leaks.",
  });
  const { facts } = await app.api.addFacts({
    dataset,
    facts: [{ predicate: "keeps", object: "quokka", sources: [{ messageId }] }],
  });
  const ask = (query: string, more = {}) => app.api.recall({ dataset, query, minScore: 0, ...more });
  async function stored() {
    await app.recallLog.flush();
    const rows = await app.services.db
      .select({ row: recalls })
      .from(recalls)
      .innerJoin(datasets, eq(datasets.id, recalls.datasetId))
      .where(eq(datasets.projectId, app.projectId))
      .orderBy(recalls.createdAt);
    return rows.map(({ row }) => row);
  }
  const queries = async () => (await stored()).map(({ query }) => query);
  async function latest() {
    const [{ recallId }] = (await app.admin.listRecalls({ dataset })).recalls;
    return app.admin.getRecall({ dataset, recallId });
  }
  return { ...app, threadId, messageId, factId: facts[0].factId, ask, stored, queries, latest };
}

it("keeps the query, its options and exactly what was served, and stores the items by id alone", async () => {
  const app = await told();
  const { context, tokenCount } = await app.ask("Any pets?", { maxTokens: 500 });
  expect(context).toContain("user: The roof leaks.");
  expect(await app.latest()).toMatchObject({
    query: "Any pets?",
    options: { maxTokens: 500 },
    tokenCount,
    facts: [{ fact: { object: "quokka" }, isWithdrawn: false }],
    quotes: [{ text: "The roof leaks.", threadId: app.threadId, sequenceNumber: 1 }],
    erased: 0,
  });
  expect(JSON.stringify(await app.stored())).not.toMatch(/quokka|roof/);
});

it("logs a turn once, under its thread, and finds recalls by thread, fact and query", async () => {
  const app = await told();
  await app.ask("First");
  await app.api.turn({ threadId: app.threadId, messages: [{ role: "user", content: "Second" }], minScore: 0 });
  const found = async (filter) =>
    (await app.admin.listRecalls({ dataset, ...filter })).recalls.map(({ query }) => query);
  expect(await found({ threadId: app.threadId })).toEqual(["Second"]);
  expect(await found({ factId: app.factId })).toEqual(["Second", "First"]);
  expect(await found({ factId: app.threadId })).toEqual([]);
  expect(await found({ q: "fIR" })).toEqual(["First"]);
  expect(await found({ cursor: (await app.admin.listRecalls({ dataset, limit: 1 })).nextCursor })).toEqual(["First"]);
});

it("neither logs nor counts a turn that only stores", async () => {
  const app = await told();
  await app.ask("Asked");
  await app.api.turn({ threadId: app.threadId, messages: [{ role: "assistant", content: "Noted." }], maxTokens: 0 });
  expect(await app.queries()).toEqual(["Asked"]);
  expect((await app.admin.getUsage({ days: 1 })).latency).toMatchObject({ recalls: 1 });
});

it("erases a query that names a deleted fact's object, written or not, and keeps later ones", async () => {
  const app = await told();
  await app.ask("Any pets?");
  await app.ask("Do quokkas bite?");
  await app.recallLog.flush();
  await app.ask("Is my quokka well?");
  await app.api.deleteFact({ dataset, factId: app.factId });
  expect(await app.latest()).toMatchObject({ query: null, facts: [], quotes: [] });
  expect((await app.latest()).erased).toBeGreaterThan(0);
  await app.ask("What now?");
  expect(await app.queries()).toEqual(["Any pets?", null, null, "What now?"]);
});

it.each(["deleteMessage", "deleteThread"])("erases a query that repeats what %s took", async (procedure) => {
  const app = await told();
  await app.ask("Any pets?");
  await app.ask("Context first. The roof leaks.");
  await app.recallLog.flush();
  const { threadId, messageId } = app;
  await app.api[procedure](procedure === "deleteMessage" ? { threadId, messageId } : { threadId });
  expect(await app.queries()).toEqual(["Any pets?", null]);
});

// The embedded database runs one transaction at a time.
it.skipIf(!process.env.TEST_DATABASE_URL)("erases a query whose write waits for the deletion", async () => {
  const app = await told();
  const { db } = app.services;
  const [{ id }] = await db.select().from(datasets).where(eq(datasets.projectId, app.projectId));
  await app.ask("The roof leaks.");
  const referTo = (tx) => tx.select().from(datasets).where(eq(datasets.id, id)).for("key share");
  const waiting = sql`datname = current_database() and wait_event_type = 'Lock'`;
  const untilOneWaits = () => vi.waitUntil(() => db.$count(sql`pg_stat_activity`, waiting), { timeout: 30_000 });
  // Postgres gives the row from before the wait only if the deletion and another write both refer to it.
  let deleting: Promise<void> | undefined;
  await db.transaction(async (other) => {
    await referTo(other);
    deleting = changeDataset(app.services, id, async (change) => {
      await referTo(change.tx);
      await applyPlan(change, await withMessages(change.tx, planOf("delete", id), [app.messageId]));
      void app.recallLog.flush();
      await untilOneWaits();
    });
    await untilOneWaits();
  });
  await deleting;
  expect(await app.queries()).toEqual([null]);
});

it("logs no query for a turn that recalls with a withheld message", async () => {
  const app = await told();
  const said = { role: "user", content: "I keep a quokka. The roof leaks." };
  const reply = (content) => ({ role: "assistant", content });
  await app.api.turn({ threadId: app.threadId, messages: [] });
  expect(await app.queries()).toEqual([said.content]);
  await app.api.deleteFact({ dataset, factId: app.factId });
  await app.api.turn({ threadId: app.threadId, messages: [said], history: true });
  await app.api.turn({ threadId: app.threadId, messages: [reply("Forgotten.")] });
  await app.api.turn({ threadId: app.threadId, messages: [{ role: "user", content: "Thanks." }] });
  await app.api.turn({ threadId: app.threadId, messages: [reply("Any time.")] });
  expect(await app.queries()).toEqual([null, null, null, "Thanks.", "Thanks."]);
});

it("goes with its dataset, though the recalls stay counted", async () => {
  const app = await told();
  await app.ask("Written");
  await app.recallLog.flush();
  await app.ask("Not yet written");
  await app.api.forgetDataset({ dataset });
  await app.api.createThread({ dataset });
  expect(await app.stored()).toEqual([]);
  expect((await app.admin.getUsage({ days: 1 })).latency).toMatchObject({ recalls: 2 });
});

it.each([
  [{}, 7],
  [{ messageDays: 2 }, 2],
])("under %o is kept for %d days", async (retention, days) => {
  const app = await told({ settings: { retention } });
  await app.ask("Old");
  await app.recallLog.flush();
  app.clock.advance((days - 0.5) * DAY_MS);
  await drainPipeline(app.services);
  expect(await app.queries()).toEqual(["Old"]);
  app.clock.advance(DAY_MS);
  await drainPipeline(app.services);
  expect(await app.queries()).toEqual([]);
});

it("holds nothing with recallDays at 0, and shows one project nothing of another's", async () => {
  const [unlogged, other] = [await told({ settings: { retention: { recallDays: 0 } } }), await told()];
  await unlogged.ask("Private");
  await other.ask("Theirs");
  expect(await unlogged.stored()).toEqual([]);
  const { recallId } = await other.latest();
  await expect(unlogged.admin.getRecall({ dataset, recallId })).rejects.toThrow(/No recall/);
});

it("keeps what it could not write while the database was away", async () => {
  const app = await told();
  await app.ask("Any pets?");
  vi.spyOn(app.services.db, "transaction").mockRejectedValueOnce(Object.assign(new Error(), { code: "ECONNRESET" }));
  await app.recallLog.flush();
  expect(await app.queries()).toEqual(["Any pets?"]);
});
