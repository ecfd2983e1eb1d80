import { sql } from "drizzle-orm";
import { pino } from "pino";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { SodaError } from "@/contract/errors";
import { DAY_MS, MINUTE_MS } from "@/contract/time";
import { rowsOf } from "@/db/database";
import { dueEpisodes } from "@/memory/episodes/queue";
import { geminiRateLimit, geminiReply, startModelServer } from "@/testing/model-server";
import { DATASET, setUpPipelineApp } from "@/testing/pipeline-app";
import { pipelineScript, purposeOf } from "@/testing/pipeline-script";
import { scriptedModel } from "@/testing/scripted-models";
import { testModels } from "@/testing/test-models";
import { runEpisodeStep } from "./episode-step";

const createApp = setUpPipelineApp();

/** A change that code cannot see the reason for, which gives the judge a job. The scripted one refuses it. */
const changes = [{ fact: 1, how: "replaces" }];

const script = pipelineScript({
  "I keep bees": { predicate: "keeps", object: "bees", changes },
  "I keep hens": { predicate: "keeps", object: "hens", changes },
  "I smoke": { predicate: "smokes", object: "cigarillos" },
  "I live in Zyzzyva": { predicate: "lives in", object: "Zyzzyva", objectType: "PLACE", oneValue: true },
  "I live in Ghent": { predicate: "lives in", object: "Ghent", objectType: "PLACE", oneValue: true },
});

async function pass(app, ms) {
  app.clock.advance(ms);
  await app.drain();
}

/** An app on the real Gemini provider, whose first calls for `purpose` get these replies. */
async function geminiApp(purpose, replies, settings) {
  const server = await startModelServer({
    reply: (call) => (purposeOf(call) === purpose && replies.length > 0 ? replies.shift() : script(call)),
  });
  onTestFinished(() => server.close());
  const app = await createApp({ settings });
  app.services.models = await testModels(app.services.db, { ...server.googleEnv, EMBEDDING_MODEL: "none" });
  return { ...app, server };
}

/** An app whose model, once `stall` is called, hangs in its next call for a purpose until it is let go. */
async function stallingApp(settings) {
  let stalled = null;
  const model = scriptedModel(async (call) => {
    if (call.purpose === stalled?.purpose) {
      const { reached } = stalled;
      stalled = null;
      await new Promise(reached);
    }
    return script(call);
  });
  const app = await createApp({ model, settings });
  async function stall(purpose, threadId) {
    const inCall = new Promise((reached) => {
      stalled = { purpose, reached };
    });
    await app.api.endThread({ threadId });
    const draining = app.drain();
    const answer = await inCall;
    return () => {
      answer();
      return draining;
    };
  }
  return { ...app, model, stall };
}

async function wholeDatabase(db) {
  const tables = await rowsOf(db, sql`select tablename from pg_tables where schemaname = 'public'`);
  const rows = tables.map(({ tablename }) => rowsOf(db, sql`select t::text from ${sql.identifier(tablename)} t`));
  return JSON.stringify(await Promise.all(rows)).toLowerCase();
}

describe("a failed step", () => {
  it("is retried with backoff, and only a valid empty list means no facts", async () => {
    const replies = [geminiReply(""), geminiReply('{"facts":[{"mess', "MAX_TOKENS"), geminiReply("", "SAFETY")];
    const app = await geminiApp("extract", [...replies, { facts: [] }]);
    await app.converse(["I keep bees."]);
    for (const [retryCount, backoffMs] of [10_000, 40_000, 160_000].entries()) {
      await pass(app, backoffMs - 1000);
      expect(await app.episodes()).toMatchObject([
        { status: "pending", nextStep: "extract", retryCount: retryCount + 1 },
      ]);
      await pass(app, 1000);
    }
    const [{ status, error, steps }] = await app.episodes();
    expect({ status, error }).toEqual({ status: "completed", error: null });
    expect(steps.map((run) => run.error?.match(/empty|cut off|blocked/)[0] ?? run.step)).toEqual(
      "summarise,empty,cut off,blocked,extract,judge".split(","),
    );
    expect(steps[0]).toMatchObject({ inputTokens: 100, outputTokens: 10 });
    expect(await app.claims()).toEqual([]);
  });

  it("fails its episode after maxRetries, and a retry goes on from that step", async () => {
    const app = await geminiApp("judge", ["junk", "junk"], { episodic: { maxRetries: 1 } });
    await app.api.addFacts({ dataset: DATASET, facts: [{ predicate: "keeps", object: "hens" }] });
    const threadId = await app.converse(["I keep bees."]);
    await pass(app, DAY_MS);
    await pass(app, DAY_MS);
    const [failed] = await app.episodes();
    expect(failed).toMatchObject({ status: "failed", retryCount: 1, error: expect.stringContaining("not JSON") });
    expect(await app.api.endThread({ threadId, wait: true })).toMatchObject({ status: "failed" });
    expect(await app.claims()).toEqual(["user keeps hens"]);

    await app.api.retryEpisode({ episodeId: failed.episodeId });
    await app.drain();
    expect(await app.claims()).toEqual(["user keeps bees", "user keeps hens"]);
    expect(app.server.calls.map(purposeOf)).toEqual(["summarise", "extract", "judge", "judge", "judge"]);
  });

  it("leaves no users' text in the episode or the log", async () => {
    const app = await createApp({ model: scriptedModel(({ input }) => new Error(`Could not read ${input}`)) });
    const logged = [];
    app.services.log = pino({}, { write: (line) => logged.push(line) });
    await app.converse(["I keep bees."]);
    expect(logged).toHaveLength(1);
    expect(JSON.stringify([logged, await app.episodes()])).not.toContain("bees");
  });

  it("blocks nothing, even fifty times over", async () => {
    const model = scriptedModel((call) => (call.input.includes("Poison") ? "" : script(call)));
    const app = await createApp({ model, settings: { episodic: { maxMessages: 10, maxRetries: 0 } } });
    await app.converse(Array(500).fill("Poison."));
    await app.converse(["I keep bees."]);
    expect(await app.api.listEpisodes({ dataset: DATASET, status: "failed" })).toMatchObject({ total: 50 });
    expect(await app.claims()).toEqual(["user keeps bees"]);
  });
});

describe("a rate limit", () => {
  it("is waited out as told and shown, uses up no retry, and stops no write", async () => {
    const replies = [geminiRateLimit("41.2s"), geminiRateLimit("5s", "GenerateRequestsPerDayPerProjectPerModel")];
    const app = await geminiApp("summarise", replies, { episodic: { maxRetries: 0 } });
    await app.converse(["I keep bees."]);
    const [waiting] = await app.episodes();
    expect(waiting).toMatchObject({ status: "pending", retryCount: 0, steps: [{ outcome: "rate_limited" }] });
    expect(Date.parse(waiting.nextAttemptAt) - Date.parse(waiting.updatedAt)).toBe(41_200);

    await app.converse(["I keep hens."]);
    await pass(app, 40_000);
    expect(app.server.calls).toHaveLength(1);
    await pass(app, 1200);
    await pass(app, MINUTE_MS);
    expect(app.server.calls).toHaveLength(2);
    expect((await app.episodes())[0]).toMatchObject({ retryCount: 0, error: expect.stringMatching(/daily/i) });
    await pass(app, DAY_MS);
    expect(await app.claims()).toEqual(["user keeps bees", "user keeps hens"]);
  });
});

describe("a local model that has not loaded", () => {
  it("is waited for, with no retry used and nothing more logged", async () => {
    const waits = Array(3).fill(new SodaError("unavailable", "Still loading.", { retryAfterMs: 30_000 }));
    const model = scriptedModel((call) => waits.pop() ?? script(call));
    const app = await createApp({ model, settings: { episodic: { maxRetries: 0 } } });
    const warn = vi.spyOn(app.services.log, "warn");
    await app.converse(["I keep bees."]);
    expect(await app.episodes()).toMatchObject([{ status: "pending", error: "Still loading." }]);
    for (let sweep = 0; sweep < 3; sweep++) await pass(app, MINUTE_MS);
    expect(await app.claims()).toEqual(["user keeps bees"]);
    expect(warn).not.toHaveBeenCalled();
  });
});

describe("a step under way", () => {
  it.each(["summarise", "extract", "judge"])(
    "is taken over if its process dies in %s, and commits once",
    async (step) => {
      const app = await stallingApp({ episodic: { maxRetries: 0 } });
      await app.api.addFacts({ dataset: DATASET, facts: [{ predicate: "keeps", object: "hens" }] });
      const revive = await app.stall(step, await app.chat(["I keep bees."]));
      await pass(app, 50_000);
      expect(await app.episodes()).toMatchObject([{ status: "processing" }]);
      await pass(app, 10_000);
      const done = await app.episodes();
      expect(done).toMatchObject([{ status: "completed", retryCount: 0 }]);
      expect(done[0].steps).toContainEqual(expect.objectContaining({ step, outcome: "interrupted" }));

      await revive();
      expect(await app.episodes()).toEqual(done);
      const { facts } = await app.api.listFacts({ dataset: DATASET, q: "bees" });
      expect(facts.map((fact) => fact.sources.length)).toEqual([1]);
    },
  );

  it("keeps its lease for as long as the model takes", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => vi.useRealTimers());
    const app = await stallingApp();
    const finish = await app.stall("extract", await app.chat(["I keep bees."]));
    app.clock.advance(10 * MINUTE_MS);
    vi.advanceTimersByTime(15_000);
    await vi.waitFor(async () => expect(await dueEpisodes(app.services, 10)).toEqual([]));
    await finish();
    expect(app.model.calls).toHaveLength(2);
    expect(await app.claims()).toEqual(["user keeps bees"]);
  });

  it("holds back its own dataset's other episodes, and no other's", async () => {
    const app = await stallingApp();
    const finish = await app.stall("extract", await app.chat(["I keep bees."]));
    await app.converse(["I keep hens."]);
    await app.converse(["I keep hens."], { dataset: "other" });
    const [, second] = await app.episodes();
    expect(await runEpisodeStep(app.services, second.episodeId)).toEqual({ kind: "stop" });
    expect(await app.episodes()).toMatchObject([{ status: "processing" }, { status: "pending" }]);
    expect(await app.episodes("other")).toMatchObject([{ status: "completed" }]);
    await finish();
    expect(await app.claims()).toEqual(["user keeps bees", "user keeps hens"]);
  });

  it("runs once, however many instances try it together", async () => {
    const model = scriptedModel(script);
    const app = await createApp({ model, settings: { episodic: { maxMessages: 10 } } });
    await app.chat(Array(30).fill("I keep bees."));
    await Promise.all([app.drain(), app.drain(), app.drain()]);
    expect((await app.episodes()).map((each) => each.status)).toEqual(Array(3).fill("completed"));
    expect(model.calls).toHaveLength(6);
  });
});

describe("what is deleted", () => {
  it("leaves no word and no name in any table, though the dataset is forgotten during an extraction", async () => {
    const app = await stallingApp();
    await app.converse(["I live in Zyzzyva."]);
    await app.converse(["I live in Ghent."]);
    const finish = await app.stall("extract", await app.chat(["Once more, I live in Zyzzyva."]));
    expect(await wholeDatabase(app.services.db)).toContain("zyzzyva");
    await app.api.forgetDataset({ dataset: DATASET });
    await finish();
    await pass(app, DAY_MS);
    expect(await wholeDatabase(app.services.db)).not.toMatch(/zyzzyva|user_7/);
  });

  // A deleted fact takes its whole source passage with it, so the bees have a message of their own.
  const smoking = [
    "I smoke cigarillos.",
    { role: "assistant", content: "Since you smoke, take care." },
    "I keep bees.",
  ];
  async function deleteSmoking(app) {
    const [{ factId }] = (await app.api.listFacts({ dataset: DATASET, q: "cigarillos" })).facts;
    await app.api.deleteFact({ dataset: DATASET, factId });
  }

  it("is in no fact, quote, summary or later prompt, even when the thread is extracted again", async () => {
    const app = await stallingApp();
    const threadId = await app.converse(smoking);
    await deleteSmoking(app);
    expect(await app.episodes()).toMatchObject([{ summary: null, status: "pending" }]);
    app.model.calls.length = 0;
    await app.drain();
    expect(app.model.calls.map((call) => call.purpose)).toEqual(["summarise"]);
    await app.api.reextractThread({ threadId });
    await app.drain();

    expect(await app.episodes()).toMatchObject([{ summary: "I keep bees.", status: "completed" }]);
    expect(await app.claims()).toEqual(["user keeps bees"]);
    const recalled = await app.api.recall({ dataset: DATASET, query: "smoking", include: ["episodes", "raw"] });
    expect(JSON.stringify([recalled, app.model.calls.map((call) => call.input)])).not.toMatch(/smok|cigarillo/i);
  });

  it.each(["summarise", "extract", "judge"])(
    "does not come back through a %s call that was under way",
    async (step) => {
      const app = await stallingApp();
      await app.converse(smoking);
      const finish = await app.stall(step, await app.chat(["I smoke cigarillos. I keep hens."]));
      await deleteSmoking(app);
      await finish();
      await app.drain();
      expect(await app.claims()).toEqual(["user keeps bees", "user keeps hens"]);
      expect((await app.episodes()).map((each) => each.summary)).toEqual(["I keep bees.", "I keep hens."]);
    },
  );

  it("gives no fact, if it is the episode that was being extracted", async () => {
    const app = await stallingApp();
    const finish = await app.stall("extract", await app.chat(["I keep bees."]));
    await app.api.deleteEpisode({ episodeId: (await app.episodes())[0].episodeId });
    await finish();
    expect(await app.claims()).toEqual([]);
  });
});
