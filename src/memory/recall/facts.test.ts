import { expect, test } from "vitest";
import { DATASET, setUpRecallApp } from "@/testing/recall-app";

const newApp = setUpRecallApp();

async function withFacts(options?) {
  const app = await newApp(options);
  const tell = async (...facts) => (await app.api.addFacts({ dataset: DATASET, facts })).facts;
  return { ...app, tell };
}

const car = (object, more = {}) => ({ predicate: "drives", object, objectType: "PRODUCT", exclusive: true, ...more });
const likes = (object, more = {}) => ({ predicate: "likes", object, ...more });

async function civicThenModel3() {
  const app = await withFacts();
  const first = await app.say(["Lovely day. I drive a Honda Civic. See you!"]);
  const [civic] = await app.tell(car("honda civic", { validAt: "2020-03-01", sources: [{ messageId: first.ids[0] }] }));
  const between = app.clock.now().toISOString();
  const second = await app.say(["I switched to a Model 3 last month."]);
  await app.tell(car("model 3", { validAt: "2026-07-01", sources: [{ messageId: second.ids[0] }] }));
  return { ...app, between, civic };
}

test("gives the newer car alone, and each fact stands for its sentence", async () => {
  const { ask, between } = await civicThenModel3();
  const recalled = await ask("what car do I drive?");
  expect(recalled.context).toBe(`Known facts about the user, most relevant first.

# FACTS  (format: fact (valid: from – to))
- user drives model 3  (valid: 2026-07-01 – present)

# ENTITIES
- model 3 (PRODUCT)
`);
  expect((await ask("Was it a lovely day?")).context).toContain("- user: Lovely day. … See you!");
  expect(recalled.groups).toEqual([{ entityName: "model 3", groupRelevance: 1, facts: recalled.facts }]);
  expect(JSON.stringify(await ask("my Honda", { maxTokens: 5000, include: ["trace"] }))).not.toMatch(/civic/i);

  const then = await ask("what car do I drive?", { asOf: between, include: ["trace"] });
  expect(then.context).toContain("- user drives honda civic  (valid: 2020-03-01 – present)");
  expect(JSON.stringify(then)).not.toMatch(/model 3/i);
});

test("gives Memory Soda's block for its car buyer", async () => {
  const { tell, ask } = await withFacts();
  await tell(car("honda civic", { validAt: "2026-03-01" }));
  await tell({ predicate: "finds too big", object: "suvs" });
  await tell({ predicate: "is interested in", object: "toyota corolla hybrid", objectType: "PRODUCT" });
  expect((await ask()).context).toBe(`Known facts about the user, most relevant first.

# FACTS  (format: fact (valid: from – to))
- user is interested in toyota corolla hybrid  (valid: 2026-08-15 – present)
- user finds too big suvs  (valid: 2026-08-15 – present)
- user drives honda civic  (valid: 2026-03-01 – present)

# ENTITIES
- toyota corolla hybrid (PRODUCT)
- honda civic (PRODUCT)
`);
});

test("raw facts are the facts that lists give", async () => {
  const { api, ask } = await civicThenModel3();
  const { facts } = await api.listFacts({ dataset: DATASET });
  expect((await ask("drive")).facts).toEqual([{ ...facts[0], relevanceScore: 1, score: expect.any(Number) }]);
});

test("shows a superseded fact only for history, a time parameter, or a query that names its period", async () => {
  const { known, ask } = await civicThenModel3();
  expect(await known("civic", { include: ["history"] })).toEqual(["model 3", "honda civic"]);
  expect(await known("civic", { include: ["history"], limit: 1 })).toEqual(["model 3"]);
  expect(await known("what did I drive in 2022?")).toContain("honda civic");
  expect(await known("what did I drive in 2015?")).toEqual(["model 3"]);
  const { context } = await ask("drive", { validAt: "2022-01-01" });
  expect(context).toContain("- user drives honda civic  (valid: 2020-03-01 – 2026-07-01)");
  expect(context).not.toMatch(/model 3/i);
});

test.each(["What do I drive today?", "Where do I drive tonight?", "Do I drive a Model 3 now?"])(
  "%s brings back nothing that was superseded earlier in the day",
  async (query) => {
    const { tell, known } = await withFacts();
    await tell(car("honda civic", { validAt: "2020-03-01" }));
    await tell(car("model 3"));
    expect(await known(query)).toEqual(["model 3"]);
    expect(await known("What did I drive yesterday?")).toContain("honda civic");
  },
);

test("quotes no sentence that a later one ended, even with no room for its fact", async () => {
  const { say, tell, quoted, clock } = await withFacts();
  const canoe = async (text, more = {}) => {
    const { ids } = await say([text]);
    await tell({ predicate: "owns", object: "canoe", sources: [{ messageId: ids[0] }], ...more });
  };
  await tell(likes("figs", { pinned: true }));
  await canoe("I own a canoe.");
  const asOf = clock.now().toISOString();
  clock.set("2026-09-02T00:00:00Z");
  await canoe("I sold my canoe.", { validUntil: "2026-09-01" });
  expect(await quoted("canoe", { limit: 1 })).toEqual(["I sold my canoe."]);
  expect(await quoted("canoe", { limit: 1, asOf })).toEqual(["I own a canoe."]);
});

test("recalls no fact or quote while the semantic layer is off, and facts still in an ephemeral thread", async () => {
  const { say, ask, known } = await civicThenModel3();
  const off = await say(["Hello."], { settings: { semantic: { enabled: false } } });
  expect(await ask("drive", { threadId: off.threadId, maxTokens: 500 })).toMatchObject({ context: "", facts: [] });
  const { threadId } = await say(["Hello."], { settings: { episodic: { enabled: false } } });
  expect(await known("drive", { threadId })).toEqual(["model 3"]);
});

test("still quotes a message that a fact cites whole, for want of a sentence that states it", async () => {
  const { say, tell, quoted } = await withFacts();
  const text = "We moved house. My daughter is allergic to nuts.";
  const { ids } = await say([text]);
  await tell({ predicate: "lives in", object: "Leeds", sources: [{ messageId: ids[0] }] });
  expect(await quoted("nuts")).toEqual([text]);
});

test("finds by its date what lasted one day, or through the end of that day", async () => {
  const { api, tell, ask, known } = await withFacts();
  const stay = (object, validUntil) => ({ predicate: "stayed in", object, validAt: "2024-05-01", validUntil });
  await tell(stay("Rome", "2024-05-01"), stay("Oslo", "2024-05-03T23:59:59.999Z"));
  expect((await ask()).context).toContain("Rome  (valid: 2024-05-01 – 2024-05-01)");
  const places = { "2024-05-01": ["Oslo", "Rome"], "2024-05-03": ["Oslo"], "2024-05-04": [] };
  for (const [validAt, expected] of Object.entries(places)) {
    const { facts } = await api.listFacts({ dataset: DATASET, validAt });
    expect(facts.map((fact) => fact.object).sort()).toEqual(expected);
    expect((await known(undefined, { validAt })).sort()).toEqual(expected);
  }
});

test("a query for the old value finds the new one", async () => {
  const { tell, known } = await civicThenModel3();
  await tell(likes("figs"), likes("plums"));
  expect(await known("Do I still have the Civic?", { limit: 1 })).toEqual(["model 3"]);
});

test("a fact is not kept in place of an update that is not extracted yet", async () => {
  const { tell, say, ask } = await withFacts();
  await tell(car("honda civic"));
  await say(["As of this week, after a lot of thought, I drive a Model 3."]);
  expect((await ask("what do I drive?", { maxTokens: 65 })).context).toContain("Model 3");
});

test("recalls plans and finished events with their dates, and a plan takes over when its day comes", async () => {
  const { tell, ask, known, clock } = await withFacts();
  const job = (object, validAt) => ({ predicate: "works_at", object, exclusive: true, validAt });
  await tell(job("Norvik", "2020-01-01"), job("Pellam", "2027-03-01"));
  await tell({ predicate: "visited", object: "Tartu", validAt: "2024-05-01", validUntil: "2024-05-09" });
  const { context } = await ask();
  expect(context).toContain("- user works at Norvik  (valid: 2020-01-01 – 2027-03-01)");
  expect(context).toContain("- user works at Pellam  (valid: 2027-03-01 – present)  (planned)\n");
  expect(context).toContain("- user visited Tartu  (valid: 2024-05-01 – 2024-05-09)");
  clock.set("2027-03-02T00:00:00Z");
  expect(await known("work")).toEqual(["Pellam"]);
  expect((await ask("work")).context).not.toContain("planned");
});

test("puts pinned facts first, then matches, up to the count", async () => {
  const { tell, known } = await withFacts({ settings: { semantic: { factsInContext: 3 } } });
  await tell({ predicate: "is allergic to", object: "nuts", pinned: true });
  for (const object of ["figs", "plums", "olives", "pears"]) await tell(likes(object));
  expect(await known("figs")).toEqual(["nuts", "figs"]);
  expect(await known("figs", { minScore: 0 })).toEqual(["nuts", "figs", "pears"]);
  expect(await known(undefined, { limit: 2 })).toEqual(["nuts", "pears"]);
  expect(await known("likes", { maxTokens: 1000 })).toHaveLength(5);
});

test("leaves out facts below the confidence that the settings or the request ask for", async () => {
  const { tell, known } = await withFacts({ settings: { semantic: { retrievalMinConfidence: 0.7 } } });
  await tell(likes("figs", { confidence: 0.6 }), likes("plums", { confidence: 0.8 }));
  expect(await known("figs, plums")).toEqual(["plums"]);
  expect(await known("figs", { minConfidence: 0.1 })).toEqual(["figs"]);
});

test("a nearer value hides a conflicting outer one and its sentence, without ending it", async () => {
  const { say, tell, ask, known } = await withFacts();
  const { ids } = await say(["I drive a Honda Civic."]);
  await tell(car("honda civic", { sources: [{ messageId: ids[0] }] }), likes("figs"));
  await tell(car("van", { scope: "work" }), likes("plums", { scope: "work" }));
  const inner = await ask(undefined, { scope: "work/run-7" });
  expect(inner.facts!.map((fact) => fact.object).sort()).toEqual(["figs", "plums", "van"]);
  expect(inner.context).not.toMatch(/civic/i);
  expect(await known("drive")).toEqual(["honda civic"]);
});

test("a retracted fact leaves with its sentence, and a deleted one leaves asOf too", async () => {
  const { api, ask, known, between, civic } = await civicThenModel3();
  const [{ factId }] = (await ask("drive")).facts!;
  await api.retractFact({ dataset: DATASET, factId });
  expect(await known("drive")).toEqual(["honda civic"]);
  expect((await ask("model 3")).context).not.toMatch(/model 3/i);
  await api.deleteFact({ dataset: DATASET, factId: civic.factId });
  expect((await ask("civic", { asOf: between, include: ["history"] })).context).not.toMatch(/civic/i);
});

test("filters facts by the tags and the date of their tellings", async () => {
  const { say, tell, known } = await withFacts();
  const { ids } = await say(["I like figs."], { tags: ["web"] });
  await tell(likes("figs", { sources: [{ messageId: ids[0] }] }), likes("plums", { saidAt: "2020-01-01" }));
  expect(await known("likes", { threadTags: ["web"] })).toEqual(["figs"]);
  expect(await known("likes", { until: "2021-01-01" })).toEqual(["plums"]);
});

test("a trace gives each candidate's signals and fate, what was hidden, and the time of each stage", async () => {
  const { ask, civic } = await civicThenModel3();
  const { trace } = await ask("drives model", { include: ["trace"], minScore: 0 });
  expect(trace!.terms).toEqual(["drive", "model"]);
  expect(trace!.candidates[0]).toMatchObject({
    kind: "fact",
    text: "user drives model 3",
    kept: true,
    signals: { base: expect.any(Number), coverage: expect.any(Number) },
  });
  expect(trace!.candidates).toContainEqual(
    expect.objectContaining({ kind: "quote", kept: false, reason: "stated_by_fact" }),
  );
  expect(trace!.hidden).toEqual([{ kind: "fact", id: civic.factId, reason: "superseded" }]);
  expect(Object.keys(trace!.stageMs)).toEqual(["load", "embed", "find", "rank", "pack", "render"]);
});
