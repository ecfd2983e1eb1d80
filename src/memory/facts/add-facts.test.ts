import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { spans } from "@/db/schema/facts";
import { dataset, setUpFactsApp } from "@/testing/facts-app";
import { signInOperator } from "@/testing/test-operator";

const newApp = setUpFactsApp();
const livesIn = (object, fields = {}) => ({ predicate: "lives in", object, exclusive: true, ...fields });

test("supersedes a one-value fact, links the two, and still shows the old belief as of before", async () => {
  const app = await newApp();
  const [ghent] = (await app.add(livesIn("Ghent", { objectType: "PLACE" }))).facts;
  expect(ghent).toMatchObject({ subject: "user", objectIsEntity: true, confidence: 1, invalidAt: null, scope: null });
  const asOf = app.clock.now().toISOString();

  const { facts, superseded } = await app.add(livesIn("Tartu"));
  expect(superseded).toEqual([
    { ...ghent, validUntil: facts[0].validAt, invalidAt: facts[0].validAt, supersededBy: facts[0].factId },
  ]);
  expect(await app.objects()).toEqual(["Tartu"]);
  expect(await app.objects({ includeInvalidated: true })).toEqual(["Ghent", "Tartu"]);
  expect((await app.api.listFacts({ dataset, asOf })).facts).toEqual([ghent]);
});

test("files a late-arriving older fact as history", async () => {
  const app = await newApp();
  await app.add(livesIn("Tartu", { saidAt: "2025-02-01" }));
  const { facts, superseded } = await app.add(livesIn("Ghent", { saidAt: "2019-06-01" }));
  expect(facts[0].invalidAt).toBe("2025-02-01T00:00:00.000Z");
  expect(superseded).toEqual([]);
  expect(await app.objects()).toEqual(["Tartu"]);
  expect(await app.objects({ validAt: "2020-01-01" })).toEqual(["Ghent"]);
});

test("lets the later said win although it began before the earlier was said", async () => {
  const app = await newApp();
  await app.add({ predicate: "drives", object: "Civic", exclusive: true });
  await app.add({ predicate: "drives", object: "Model 3", validAt: "2026-07-15" });
  expect(await app.objects()).toEqual(["Model 3"]);
});

test("keeps the present value current until a plan's day comes", async () => {
  const app = await newApp();
  await app.add({ predicate: "works at", object: "Norvik", exclusive: true });
  const plan = await app.add({ predicate: "works at", object: "Pellam", validAt: "2027-03-01" });
  expect(plan.superseded).toEqual([]);
  const [norvik] = (await app.api.listFacts({ dataset })).facts;
  expect(norvik).toMatchObject({ validUntil: "2027-03-01T00:00:00.000Z", invalidAt: null, supersededBy: null });
  expect(await app.objects({ validAt: "2027-03-01" })).toEqual(["Pellam"]);

  app.clock.set("2027-03-02T00:00:00Z");
  expect(await app.objects()).toEqual(["Pellam"]);
  const { facts } = await app.api.listFacts({ dataset, includeInvalidated: true, q: "norvik" });
  expect(facts[0]).toMatchObject({ invalidAt: "2027-03-01T00:00:00.000Z", supersededBy: plan.facts[0].factId });
});

test("lists someone who moved back once, by the stay that answers the query", async () => {
  const app = await newApp();
  const moves = { "2010-01-01": "Ghent", "2015-01-01": "Tartu", "2020-01-01": "Ghent" };
  const { facts } = await app.add(...Object.entries(moves).map(([saidAt, town]) => livesIn(town, { saidAt })));
  expect(facts[0]).toEqual(facts[2]);
  const starts = async (options) =>
    (await app.api.listFacts({ dataset, ...options })).facts.map((fact) => fact.validAt.slice(0, 4));
  expect(await starts({ includeInvalidated: true })).toEqual(["2020", "2015"]);
  expect(await starts({ validAt: "2012-01-01" })).toEqual(["2010"]);
});

test("confines `exclusive` to one subject's predicate in one scope", async () => {
  const app = await newApp();
  const allergy = (object, fields) => ({ predicate: "is allergic to", object, ...fields });
  await app.add(allergy("peanuts"), allergy("penicillin"));
  const others = [allergy("cats", { subject: "Priya" }), allergy("dust", { scope: "work" })];
  const { superseded } = await app.add(...others.map((fact) => ({ ...fact, exclusive: true })));
  expect(superseded).toEqual([]);
  expect(await app.objects()).toEqual(["cats", "dust", "peanuts", "penicillin"]);
});

test("reports every fact that a write retires", async () => {
  const app = await newApp();
  const retiredBy = async (fact) => (await app.add(fact)).superseded.map(({ object }) => object).sort();
  for (const object of ["Ghent", "Oslo"]) await app.add({ predicate: "lives in", object });
  expect(await retiredBy(livesIn("Tartu"))).toEqual(["Ghent", "Oslo"]);
  expect(await retiredBy(livesIn("Porto", { validAt: "2027-01-01" }))).toEqual([]);
  expect(await retiredBy(livesIn("Lyon"))).toEqual(["Porto", "Tartu"]);
  expect(await retiredBy(livesIn("Lyon", { validUntil: "2026-08-01", ends: true }))).toEqual(["Lyon"]);
});

test("adds a value beside the others with `exclusive: false`, until one is said to be the only", async () => {
  const app = await newApp();
  const worksAt = (object, exclusive) => app.add({ predicate: "works at", object, exclusive });
  await worksAt("Norvik", true);
  await worksAt("a café", false);
  await worksAt("a café");
  await worksAt("Norvik");
  expect(await app.objects()).toEqual(["Norvik", "a café"]);
  await worksAt("Pellam");
  expect(await app.objects()).toEqual(["Pellam", "a café"]);
  expect((await worksAt("Oden", true)).superseded).toHaveLength(2);
});

test("keeps events and appointments apart by their dates, each as precise as it was given", async () => {
  const app = await newApp();
  const visit = (validAt) => ({ kind: "event", predicate: "visited", object: "Lisbon", validAt, exclusive: true });
  const dentist = (validAt) => ({ kind: "plan", predicate: "sees", object: "the dentist", validAt });
  const leg = { kind: "event", predicate: "broke", object: "a leg" };
  await app.add(visit("2025"), visit("2026-02"), visit("2026-02"), dentist("2026-09-01"), dentist("2026-10-05"), leg);
  const { facts } = await app.api.listFacts({ dataset, includeInvalidated: true });
  expect(facts.map((fact) => [fact.kind, fact.validAt.slice(0, 10), fact.validAtPrecision, fact.invalidAt])).toEqual([
    ["plan", "2026-10-05", "day", null],
    ["plan", "2026-09-01", "day", null],
    ["event", "2026-08-15", "unknown", null],
    ["event", "2026-02-01", "month", null],
    ["event", "2025-01-01", "year", null],
  ]);
  expect(await app.objects()).toEqual(["Lisbon", "Lisbon", "a leg"]);
});

test.each([true, undefined])("confirms or calls off a plan by its words alone (exclusive: %s)", async (exclusive) => {
  const move = { predicate: "lives in", object: "Edinburgh" };
  async function after(later) {
    const app = await newApp();
    await app.add(livesIn("Bristol", { saidAt: "2026-03-01" }));
    await app.add({ ...move, kind: "plan", exclusive, saidAt: "2026-03-02", validAt: "2026-08" }, ...later);
    return (await app.api.listFacts({ dataset })).facts.map(({ kind, object }) => `${kind} ${object}`);
  }
  expect(await after([])).toEqual(["plan Edinburgh"]);
  expect(await after([{ ...move, saidAt: "2026-08-10" }])).toEqual(["state Edinburgh"]);
  expect(await after([{ ...move, saidAt: "2026-06-01", validUntil: "2026-06-01", ends: true }])).toEqual([
    "state Bristol",
  ]);
});

test("keeps a sentence, labels and other names, and shows the earlier sentence as of before", async () => {
  const app = await newApp();
  const fact = { subject: "Katherine", predicate: "lives in", object: "Cork" };
  const labels = { sensitive: true, inProfile: false, metadata: { note: "a\0b" } };
  await app.add({ ...fact, ...labels, subjectAliases: ["Kate"], text: "Katherine lives in Cork." });
  const asOf = app.clock.now().toISOString();
  await app.add({ ...fact, subject: "Kate", text: "Katherine lives in Cork, for the sailing." });
  expect((await app.api.listFacts({ dataset, q: "sailing" })).facts).toMatchObject([{ ...fact, ...labels }]);
  const recalled = await app.api.recall({ dataset, asOf, query: "Katherine lives in Cork", include: ["raw"] });
  expect(recalled.facts).toMatchObject([{ text: "Katherine lives in Cork.", ...labels }]);
});

test("recalls a fact by the whole of another name, and not by one word of it", async () => {
  const app = await newApp();
  await app.add({ subject: "Katherine", predicate: "keeps", object: "bees", subjectAliases: ["the Garden Queen"] });
  const recalled = async (query) => (await app.api.recall({ dataset, query })).context;
  expect(await recalled("Any news of Garden Queen?")).toContain("Katherine keeps bees");
  expect(await recalled("How does the queen move in chess?")).toBe("");
});

test("takes a repeat in another spelling for the same fact, with the higher confidence", async () => {
  const app = await newApp();
  const first = await app.add({ predicate: "keeps", object: "bees", confidence: 0.6 });
  await app.add({ subject: "User", predicate: " KEEPS", object: "Bees.", confidence: 0.9, objectType: "THING" });
  await app.add({ predicate: "keeps", object: "bees", confidence: 0.7 });
  const { facts } = await app.api.listFacts({ dataset });
  expect(facts).toEqual([{ ...first.facts[0], confidence: 0.9, objectIsEntity: true }]);
});

test("applies a new retrievalMinConfidence to stored facts", async () => {
  const app = await newApp();
  await app.add(livesIn("Ghent"), livesIn("Tartu", { confidence: 0.4 }));
  expect(await app.objects()).toEqual(["Ghent", "Tartu"]);
  const { admin } = await signInOperator(app.services);
  await admin.updateSettings({ projectId: app.projectId, semantic: { retrievalMinConfidence: 0.3 } });
  expect(await app.objects()).toEqual(["Tartu"]);
  await admin.updateSettings({ projectId: app.projectId, semantic: { retrievalMinConfidence: 0.5 } });
  expect(await app.objects()).toEqual(["Ghent", "Tartu"]);
});

test("writes spans only where the timeline changed", async () => {
  const app = await newApp();
  const towns = Array.from({ length: 1000 }, (_, day) => new Date(Date.UTC(2020, 0, 1 + day)).toISOString());
  await app.add(...towns.map((saidAt, index) => livesIn(`town ${index}`, { saidAt })));
  await app.add(livesIn("Tartu"));
  await app.add(livesIn("Tartu"));
  expect(await app.ctx.db.$count(spans, eq(spans.datasetId, app.datasetId))).toBe(1002);
});

test("takes dates at either end of the calendar", async () => {
  const app = await newApp();
  const dates = { validAt: "1000-01-01T00:00:00.000+14:00", validUntil: "9998-12-31T23:59:59.999+14:00" };
  expect((await app.add(livesIn("Ghent", dates))).facts).toMatchObject([dates]);
  expect(await app.objects({ validAt: "9998-12-30" })).toEqual(["Ghent"]);
});

test("keeps the user's own day", async () => {
  const app = await newApp();
  const saidAt = "2026-05-04T21:45:00-07:00";
  const { facts } = await app.add(
    { predicate: "passed", object: "driving test", saidAt },
    { predicate: "owns", object: "car", saidAt, validAt: "2026-05-05" },
  );
  expect(facts.map((fact) => fact.validAt)).toEqual(["2026-05-04T21:45:00.000-07:00", "2026-05-05T00:00:00.000-07:00"]);
  expect(await app.objects({ validAt: "2026-05-04" })).toEqual(["driving test"]);
});

test("cites the sentences of a source that state the fact, or else all of it", async () => {
  const app = await newApp();
  const [messageId] = await app.chat(["Hello there. I drive a Honda Civic. The Honda Civic is red. Any tips?"]);
  const sources = [{ messageId }];
  const { facts } = await app.add(
    { predicate: "drives", object: "Honda Civic", sources },
    { predicate: "is", object: "polite", sources },
  );
  expect(facts[0].sources).toEqual([{ messageId, quote: "I drive a Honda Civic. The Honda Civic is red." }]);
  expect(facts[1].sourceQuote).toMatch(/^Hello there.*Any tips\?$/);
});

test("quotes nothing from a thread that is kept out of memory", async () => {
  const app = await newApp();
  const [messageId] = await app.chat(["I keep bees."], { settings: { episodic: { enabled: false } } });
  const { facts } = await app.add({ predicate: "keeps", object: "bees", sources: [{ messageId }] });
  expect(facts[0].sources).toEqual([{ messageId, quote: null }]);
});

test("refuses a whole batch for one bad fact, and names the cause", async () => {
  const app = await newApp();
  const [messageId] = await app.chat(["I keep bees."], { dataset: "someone else" });
  const bad = [
    [{ sources: [{ messageId }] }, `No message ${messageId} in this dataset`],
    [{ validAt: "2020-01-01", validUntil: "2019-01-01" }, "index 1 ends before it begins"],
    [{ object: " \n" }, "Must not be blank"],
    [{ object: "a\0b" }, "NUL"],
    [{ exclusiv: true }, "exclusiv"],
  ];
  for (const [fields, cause] of bad) {
    await expect(app.add(livesIn("Ghent"), livesIn("Tartu", fields))).rejects.toThrow(cause);
  }
  expect(await app.objects({ includeInvalidated: true })).toEqual([]);
});

test("leaves one current value when writes race", async () => {
  const app = await newApp();
  await Promise.all(["a", "b", "c", "d", "d"].map((town) => app.add(livesIn(town, { objectType: "PLACE" }))));
  expect(await app.objects()).toHaveLength(1);
  expect(await app.objects({ includeInvalidated: true })).toEqual(["a", "b", "c", "d"]);
});

test("takes what a client with a fast clock says as said now, in its own order, and keeps its plans", async () => {
  const app = await newApp();
  const inSeconds = (seconds) => new Date(app.clock.now().getTime() + seconds * 1000).toISOString();
  await app.add(livesIn("Ghent"));
  await app.add(livesIn("Tartu", { saidAt: inSeconds(41) }), livesIn("Oslo", { saidAt: inSeconds(40) }), {
    predicate: "attends",
    object: "a call",
    saidAt: inSeconds(40),
    validAt: inSeconds(100),
  });
  expect(await app.objects()).toEqual(["Tartu"]);
  expect((await app.api.recall({ dataset })).context).not.toMatch(/Ghent|Oslo/);
  await app.add(livesIn("Porto"));
  app.clock.advance(120_000);
  expect(await app.objects()).toEqual(["Porto", "a call"]);
});

test("answers as of a date with what it learnt during that day, and nothing later", async () => {
  const app = await newApp();
  await app.add(livesIn("Ghent"));
  app.clock.set("2026-08-16T00:00:00Z");
  await app.add(livesIn("Tartu"));
  expect(await app.objects({ asOf: "2026-08-14" })).toEqual([]);
  expect(await app.objects({ asOf: "2026-08-15" })).toEqual(["Ghent"]);
  expect((await app.api.recall({ dataset, asOf: "2026-08-15" })).context).toContain("Ghent");
});

test("knows the start of a fact that has held since 1970", async () => {
  const { add } = await newApp();
  const { facts } = await add({ predicate: "lives in", object: "Ghent", validAt: "1970-01-01" });
  expect(facts).toMatchObject([{ validAt: "1970-01-01T00:00:00.000Z", validAtPrecision: "day", validUntil: null }]);
});
