import { sql } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { estimateTokens } from "@/contract/estimate-tokens";
import { dataset, judgeBy, said, setUpFactsApp } from "@/testing/facts-app";
import { scriptedEmbedder, scriptedModel } from "@/testing/scripted-models";

const newApp = setUpFactsApp();
const later = { saidAt: "2026-08-02" };
const always = (verdict, before) => ({ model: judgeBy(() => verdict, before) });
const sourceOf = (messageId, quote) => ({ source: { messageId, sequence: 1, quote, quoteStart: 0 } });

function once(action) {
  let done = false;
  return () => {
    if (done) return;
    done = true;
    return action();
  };
}

describe("a judge that is wrong", () => {
  const known = [
    said("works at", "Norvik", { exclusive: true, type: "ORG", ends: true, saidAt: "2026-01-01" }),
    said("plays", "cello"),
    said("likes", "figs"),
  ];

  test.each(["conflict", "duplicate"])("and calls everything a %s changes nothing", async (verdict) => {
    const app = await newApp();
    await app.learn(known, always(verdict));
    await app.learn([said("likes", "plums", later)], always(verdict));
    await app.learn([said("lives in", "Tartu", { exclusive: true, type: "PLACE", ...later })], always(verdict));
    expect(await app.objects()).toEqual(["Norvik", "Tartu", "cello", "figs", "plums"]);
  });

  test("and names pairs that were not asked about changes nothing", async () => {
    const app = await newApp();
    await app.learn(known);
    const before = (await app.api.listFacts({ dataset })).facts;
    const pairs = [12, -1, 0, 1.5].flatMap((n) => [
      { statement: 1, candidate: n },
      { statement: n, candidate: 1 },
    ]);
    const verdicts = ["conflict", "duplicate"].flatMap((verdict) => pairs.map((pair) => ({ ...pair, verdict })));
    await app.learn([said("hates", "figs", { ends: true, ...later })], { model: scriptedModel(() => ({ verdicts })) });
    const { facts } = await app.api.listFacts({ dataset });
    expect(facts).toEqual([expect.objectContaining({ predicate: "hates" }), ...before]);
  });

  test.each([
    [said("has", "2 children"), said("has", "3 children")],
    [said("has", "two children"), said("has", "three children")],
    [said("有", "两个孩子"), said("有", "三个孩子")],
    [said("eats", "meat"), said("doesn't eat", "meat")],
    [said("visited", "Romana", { type: "PLACE" }), said("visited", "Romania", { type: "PLACE" })],
    [said("likes", "Apple", { type: "ORG" }), said("likes", "apple", { type: "FOOD" })],
    [said("uses", "locker 214", { type: "THING" }), said("uses", "locker 215", { type: "THING" })],
  ])("loses no fact to an impossible duplicate, however alike the vectors: %#", async (first, second) => {
    const app = await newApp({ embedder: scriptedEmbedder({ vectorOf: () => [1, 0] }) });
    await app.learn([first]);
    await app.learn([second], always("duplicate"));
    expect(await app.objects()).toHaveLength(2);
    expect((await app.api.listEntities({ dataset })).entities).toHaveLength(first.object.type ? 2 : 0);
  });

  test("or fails is never read as neither", async () => {
    const app = await newApp();
    await app.learn([said("loves", "olives")]);
    const learning = app.learn([said("hates", "olives", later)], { model: scriptedModel(() => '{"verdicts": [') });
    await expect(learning).rejects.toThrow();
    expect((await app.api.listFacts({ dataset })).facts).toMatchObject([{ predicate: "loves" }]);
  });
});

describe("a change", () => {
  const unlike = scriptedEmbedder({ vectorOf: (text) => (text.includes("Norvik") ? [1, 0] : [0, 1]) });
  const broken = scriptedEmbedder({ vectorOf: () => Promise.reject(new Error("down")) });

  test.each([
    ["unlike vectors", unlike],
    ["no embedder", undefined],
    ["an embedder that is down", broken],
  ])("in other words is found among many facts with %s", async (_, embedder) => {
    const app = await newApp({ embedder });
    await app.learn([said("works at", "Norvik", { exclusive: true, type: "ORG" })]);
    await app.add(...Array.from({ length: 30 }, (_, n) => ({ predicate: "likes", object: `song ${n}` })));
    const pellam = said("started at", "Pellam", { exclusive: true, ends: true, type: "ORG", ...later });
    await app.learn([pellam], { model: judgeBy((_, other) => (other.includes("Norvik") ? "conflict" : "neither")) });
    expect(await app.objects({ q: "Norvik" })).toEqual([]);
    expect(await app.objects({ q: "Pellam" })).toEqual(["Pellam"]);
  });

  test("of a number replaces it, however alike the vectors", async () => {
    const app = await newApp({ embedder: scriptedEmbedder({ vectorOf: () => [1, 0] }) });
    await app.learn([said("has", "2 children")]);
    await app.learn([said("has", "3 children", later)], always("conflict"));
    expect(await app.objects()).toEqual(["3 children"]);
  });

  test("within one batch is judged in the same call", async () => {
    const app = await newApp();
    const { model } = always("conflict");
    await app.learn([said("hates", "olives", later), said("loves", "olives")], { model });
    expect((await app.api.listFacts({ dataset })).facts).toMatchObject([{ predicate: "hates" }]);
    expect(model.calls).toHaveLength(1);
  });

  test.each(["facts", "tellings", "verdicts", "spans"])("is all or nothing if writing %s fails", async (table) => {
    const app = await newApp();
    const predicates = async (options) =>
      (await app.api.listFacts({ dataset, ...options })).facts.map((fact) => fact.predicate);
    await app.learn([said("loves", "olives")]);
    const change = [said("can't stand", "olives", later)];
    const onCommit = ({ tx }) => tx.execute(sql`alter table ${sql.identifier(table)} add check (false) not valid`);
    await expect(app.learn(change, { ...always("conflict"), onCommit })).rejects.toThrow();
    expect(await predicates({ includeInvalidated: true })).toEqual(["loves"]);
    expect(await predicates()).toEqual(["loves"]);

    await app.learn(change, always("conflict"));
    expect(await predicates({ includeInvalidated: true })).toEqual(["can't stand", "loves"]);
    expect(await predicates()).toEqual(["can't stand"]);
  });
});

describe("nomination", () => {
  test("calls no judge for values of a one-value predicate, exact repeats, or another subject or scope", async () => {
    const app = await newApp();
    const { model } = always("neither");
    await app.learn([said("lives in", "Ghent", { exclusive: true })], { model });
    await app.learn([said("lives in", "Tartu", later), said("lives in", "ghent", { saidAt: "2026-07-01" })], { model });
    await app.learn([said("likes", "figs", { scope: "a" }), said("likes", "figs", { subject: { name: "Ann" } })], {
      model,
    });
    expect(model.calls).toEqual([]);
    expect(await app.objects({ q: "lives" })).toEqual(["Tartu"]);
  });

  test("goes by vectors of the current embedder only, and marks likely duplicates", async () => {
    const vectorOf = (text) => (/apiary|bees/.test(text) ? [1, 0] : [0, 1]);
    const app = await newApp({ embedder: scriptedEmbedder({ vectorOf }) });
    await app.learn([said("tends", "an apiary")]);
    await app.learn(Array.from({ length: 9 }, (_, n) => said(`keeps ${n}`, "records")));
    const { model } = always("neither");
    await app.learn([said("keeps", "bees")], { model });
    expect(model.calls[0].input).toContain('"claim":"user tends an apiary","dates":"since 2026-08","similar":true');

    app.ctx.models.embedder = scriptedEmbedder({ name: "scripted:other", vectorOf: () => [1, 0, 0] });
    await app.learn([said("keeps", "more bees")], { model });
    expect(model.calls[1].input).not.toContain("similar");
  });

  test.each([
    [{}, { asked: 6, similar: 0 }],
    [{ contradictionBandMin: 0.95 }, { asked: 4, similar: 0 }],
    [{ factDedupThreshold: 0.85 }, { asked: 6, similar: 6 }],
  ])("under %j, asks about six facts at a cosine of 0.9 as %j", async (semantic, expected) => {
    const vectorOf = (text) => (/bees/.test(text) ? [1, 0] : [0.9, Math.sqrt(1 - 0.9 ** 2)]);
    const app = await newApp({ embedder: scriptedEmbedder({ vectorOf }), settings: { semantic } });
    await app.learn(Array.from({ length: 6 }, (_, n) => said(`tends ${n}`, "hives")));
    const { model } = always("neither");
    await app.learn([said("keeps", "bees")], { model });
    const [{ candidates }] = JSON.parse(model.calls[0].input);
    expect({ asked: candidates.length, similar: candidates.filter(({ similar }) => similar).length }).toEqual(expected);
  });

  test("keeps each prompt within the model's budget, and still asks about every statement", async () => {
    const app = await newApp();
    const model = scriptedModel(() => ({ verdicts: [] }), { inputBudget: 1000 });
    await app.learn(
      Array.from({ length: 40 }, (_, n) => said("likes", `song ${n}`)),
      { model },
    );
    for (const { instructions, input } of model.calls)
      expect(estimateTokens(instructions + input)).toBeLessThanOrEqual(1000);
    // The first has nothing to be compared with.
    expect(model.calls.flatMap(({ input }) => JSON.parse(input))).toHaveLength(39);
    expect(await app.objects()).toHaveLength(40);
  });
});

describe("a repeat", () => {
  test("in another thread and other words is one fact, with two sources and the higher confidence", async () => {
    const app = await newApp();
    const [[first], [second]] = [await app.chat(["I sort of keep bees."]), await app.chat(["I'm a beekeeper."])];
    const firm = [said("is", "a beekeeper", { confidence: 0.95, ...later, ...sourceOf(second, "I'm a beekeeper.") })];
    await app.learn([said("keeps", "bees", { confidence: 0.4, ...sourceOf(first, "I sort of keep bees.") })]);
    await app.learn(firm, always("duplicate"));
    const { facts } = await app.api.listFacts({ dataset });
    expect(facts).toMatchObject([{ confidence: 0.95, sources: [{ messageId: first }, { messageId: second }] }]);

    const { model } = always("neither");
    await app.learn(firm, { model });
    expect(model.calls).toEqual([]);
    expect((await app.api.getFactHistory({ dataset, factId: facts[0].factId })).tellings).toHaveLength(2);
  });

  test("names a known entity by reference, unless its number differs or it is another dataset's", async () => {
    const app = await newApp();
    const facts = [
      { predicate: "visited", object: "New York City", objectType: "PLACE" },
      { predicate: "uses", object: "locker 214", objectType: "THING" },
    ];
    await app.add(...facts);
    await app.api.addFacts({
      dataset: "other",
      facts: [{ predicate: "knows", object: "Secret", objectType: "PERSON" }],
    });
    const [locker, city] = (await app.api.listEntities({ dataset })).entities;
    const [foreign] = (await app.api.listEntities({ dataset: "other" })).entities;
    const referring = (name, { entityId, type }) => said("likes", "", { object: { name, type, entityId } });
    await app.learn([referring("NYC", city), referring("locker 215", locker), referring("Sam", foreign)]);
    expect(await app.objects({ predicate: "likes" })).toEqual(["New York City", "Sam", "locker 215"]);
  });
});

describe("while the judge thinks", () => {
  test("two threads that end together leave the later told home town", async () => {
    const app = await newApp();
    await app.learn([said("likes", "figs")]);
    const rule = (claim, other) => (/figs/.test(claim + other) ? "neither" : "conflict");
    const tartu = said("is based in", "Tartu", { exclusive: true, ...later });
    const other = once(() => app.learn([tartu], { model: judgeBy(rule) }));
    const model = judgeBy(rule, other);
    await app.learn([said("lives in", "Ghent", { exclusive: true })], { model });
    expect(await app.objects()).toEqual(["Tartu", "figs"]);
    expect(model.calls.map((call) => /figs/.test(call.input))).toEqual([true, false]);
  });

  test("a change that brings no new candidate costs no second call, and the hook runs once", async () => {
    const app = await newApp();
    await app.learn([said("likes", "figs")]);
    const { model } = always("neither", () => app.add({ subject: "Ann", predicate: "likes", object: "tea" }));
    let commits = 0;
    await app.learn([said("likes", "plums")], { model, onCommit: async () => commits++ });
    expect([model.calls.length, commits]).toEqual([1, 1]);
  });

  test("the fact that a statement repeats may be deleted, and the statement is kept", async () => {
    const app = await newApp();
    const { facts } = await app.add({ predicate: "keeps", object: "bees" });
    const deleting = once(() => app.api.deleteFact({ dataset, factId: facts[0].factId }));
    await app.learn([said("is", "a beekeeper")], always("duplicate", deleting));
    expect(await app.objects()).toEqual(["a beekeeper"]);
  });

  test("a statement's words may be withheld, and it is dropped", async () => {
    const app = await newApp();
    const [messageId] = await app.chat(["I buy cigars."]);
    const { facts } = await app.add({ predicate: "smokes", object: "cigars" });
    const deleting = once(() => app.api.deleteFact({ dataset, factId: facts[0].factId }));
    await app.learn([said("buys", "cigars", sourceOf(messageId, "I buy cigars."))], always("neither", deleting));
    expect(await app.objects({ includeInvalidated: true })).toEqual([]);
  });
});
