import { describe, expect, test } from "vitest";
import { changeDataset } from "@/memory/core/change-dataset";
import { consolidateFacts } from "@/memory/extraction/judge/consolidate-facts";
import { dataset, judgeBy, said, setUpFactsApp } from "@/testing/facts-app";
import { withdrawMessages } from "./withdraw";

const newApp = setUpFactsApp();
const livesIn = (object, fields = {}) => ({ predicate: "lives in", object, exclusive: true, ...fields });
const refTo = ({ factId }) => ({ dataset, factId });

/** Runs a correction, and checks that lists and recall answer for the moment before it as they did then. */
async function keepingThePast(app, correct) {
  const asOf = app.clock.now().toISOString();
  const answers = async () => [
    await app.api.listFacts({ dataset, asOf, includeInvalidated: true }),
    (await app.api.recall({ dataset, asOf, include: ["history"] })).context,
  ];
  const before = await answers();
  const result = await correct();
  expect(await answers()).toEqual(before);
  return result;
}

describe("an edit", () => {
  test("of the words makes a new fact with the same sources, pin and place on the timeline", async () => {
    const app = await newApp();
    const [messageId] = await app.chat(["I live in Tartuu."]);
    const wrong = livesIn("Tartuu", { objectType: "PLACE", pinned: true, sources: [{ messageId }] });
    const [ghent, old] = (await app.add(livesIn("Ghent", { saidAt: "2019-01-01" }), wrong)).facts;
    const { fact } = await keepingThePast(app, () => app.api.editFact({ ...refTo(old), object: "Tartu" }));

    expect(fact).toMatchObject({ object: "Tartu", validAt: old.validAt, sources: old.sources, pinned: true });
    expect(await app.objects({ includeInvalidated: true })).toEqual(["Ghent", "Tartu"]);
    expect((await app.api.listEntities({ dataset })).entities).toMatchObject([{ name: "Tartu", type: "PLACE" }]);
    expect(await app.api.getFactHistory(refTo(fact))).toMatchObject({
      replaced: [{ fact: { factId: ghent.factId }, reason: "one_value" }],
      earlierWordings: [{ object: "Tartuu" }],
      tellings: [{ messageId, quote: "I live in Tartuu.", withdrawal: null }],
    });
    expect(await app.api.getFactHistory(refTo(old))).toMatchObject({ withdrawal: "edited", editedInto: fact.factId });
    await expect(app.api.editFact({ ...refTo(old), object: "Oslo" })).rejects.toThrow(fact.factId);

    const back = await app.api.editFact({ ...refTo(fact), object: "Tartuu" });
    expect(back.fact.factId).toBe(old.factId);
    expect(await app.objects()).toEqual(["Tartuu"]);
  });

  test("keeps what the judge ruled", async () => {
    const app = await newApp();
    const statements = [said("loves", "olives"), said("hats", "olives", { saidAt: "2026-08-02" })];
    const { factIds } = await app.learn(statements, { model: judgeBy(() => "conflict") });
    await app.api.editFact({ dataset, factId: factIds.get(statements[1]), predicate: "hates" });
    expect((await app.api.listFacts({ dataset })).facts).toMatchObject([{ predicate: "hates" }]);
  });

  test("of dates or confidence keeps the id, and moves only the stay that is shown", async () => {
    const app = await newApp();
    const moves = { "2010-01-01": "Ghent", "2015-01-01": "Tartu", "2020-01-01": "Ghent" };
    const [ghent] = (await app.add(...Object.entries(moves).map(([saidAt, town]) => livesIn(town, { saidAt })))).facts;
    const edit = { ...refTo(ghent), validAt: "2018-01-01", confidence: 0.8 };
    const { fact } = await keepingThePast(app, () => app.api.editFact(edit));
    expect(fact).toMatchObject({ factId: ghent.factId, validAt: "2018-01-01T00:00:00.000Z", confidence: 0.8 });
    expect(await app.objects({ validAt: "2012-01-01" })).toEqual(["Ghent"]);
    expect(await app.objects({ validAt: "2016-01-01" })).toEqual(["Tartu"]);

    await app.api.editFact({ ...refTo(ghent), validUntil: "2019-01-01" });
    expect(await app.objects({ q: "Ghent" })).toEqual([]);
    await app.api.editFact({ ...refTo(ghent), validUntil: null });
    expect(await app.objects()).toEqual(["Ghent"]);
    await expect(app.api.editFact({ ...refTo(ghent), validUntil: "2011-01-01" })).rejects.toThrow("before it begins");
    await expect(app.api.editFact(refTo(ghent))).rejects.toThrow("at least one field");
  });

  test("can say that a predicate holds many values after all", async () => {
    const app = await newApp();
    const likes = ["figs", "plums", "tea"].map((object) => ({ predicate: "likes", object, exclusive: true }));
    const { facts } = await app.add(...likes);
    await keepingThePast(app, () => app.api.editFact({ ...refTo(facts[2]), exclusive: false }));
    expect(await app.objects()).toEqual(["figs", "plums", "tea"]);
  });

  test("of the spelling alone takes effect", async () => {
    const app = await newApp();
    const [old] = (await app.add(livesIn("ghent", { objectType: "PLACE" }))).facts;
    const { fact } = await app.api.editFact({ ...refTo(old), object: "Ghent" });
    expect(fact).toMatchObject({ factId: old.factId, object: "Ghent" });
  });
});

test("a pin goes on and comes off", async () => {
  const app = await newApp();
  const [ghent] = (await app.add(livesIn("Ghent"), { predicate: "likes", object: "tea" })).facts;
  expect((await app.api.pinFact(refTo(ghent))).fact.pinned).toBe(true);
  expect(await app.objects({ pinned: true })).toEqual(["Ghent"]);
  expect((await app.api.recall({ dataset, query: "tea", limit: 1 })).context).toContain("Ghent");
  await app.api.pinFact({ ...refTo(ghent), pinned: false });
  expect(await app.objects({ pinned: true })).toEqual([]);
});

test("a retraction brings back what the fact displaced, until it is said again", async () => {
  const app = await newApp();
  const [, tartu] = (await app.add(livesIn("Ghent", { saidAt: "2019-01-01" }), livesIn("Tartu"))).facts;
  const { restored } = await keepingThePast(app, () => app.api.retractFact(refTo(tartu)));
  expect(restored).toMatchObject([{ object: "Ghent", validUntil: null, invalidAt: null }]);
  expect(await app.objects({ includeInvalidated: true })).toEqual(["Ghent"]);
  expect((await app.api.getFactHistory(refTo(tartu))).withdrawal).toBe("retracted");
  await expect(app.api.editFact({ ...refTo(tartu), object: "Oslo" })).rejects.toThrow("retracted");
  await app.add(livesIn("Tartu"));
  expect(await app.objects()).toEqual(["Tartu"]);
});

test("a rewind withdraws what rested on its messages alone, and what that displaced returns", async () => {
  const app = await newApp();
  const [kept, , retired] = await app.chat(["I like tea.", "Ok.", "I like tea in Tartu."]);
  await app.add(livesIn("Ghent", { saidAt: "2019-01-01" }), livesIn("Tartu", { sources: [{ messageId: retired }] }), {
    predicate: "likes",
    object: "tea",
    sources: [{ messageId: kept }, { messageId: retired }],
  });
  await keepingThePast(app, () =>
    changeDataset(app.ctx, app.datasetId, (change) => withdrawMessages(change, [retired])),
  );
  expect((await app.api.listFacts({ dataset, includeInvalidated: true })).facts).toMatchObject([
    { object: "tea", sources: [{ messageId: kept }] },
    { object: "Ghent", validUntil: null },
  ]);
});

describe("undoing a supersession", () => {
  test("lets both hold, however often either is told, until a third ends them", async () => {
    const app = await newApp();
    const [ghent, tartu] = (await app.add(livesIn("Ghent"), livesIn("Tartu"))).facts;
    const { fact } = await keepingThePast(app, () => app.api.restoreFact(refTo(ghent)));
    expect(fact).toMatchObject({ validUntil: null, invalidAt: null, supersededBy: null });
    await app.add(livesIn("Tartu"));
    expect(await app.objects()).toEqual(["Ghent", "Tartu"]);
    await expect(app.api.restoreFact(refTo(tartu))).rejects.toThrow("No other fact superseded");
    await app.add(livesIn("Oslo"));
    expect(await app.objects()).toEqual(["Oslo"]);
  });

  test("overrules the judge, and works once the successor is deleted", async () => {
    const app = await newApp();
    const statements = [said("grows", "olives"), said("sells", "olives", { saidAt: "2026-08-02" })];
    const { factIds } = await app.learn(statements, { model: judgeBy(() => "conflict") });
    await app.api.deleteFact({ dataset, factId: factIds.get(statements[1]) });
    await app.api.restoreFact({ dataset, factId: factIds.get(statements[0]) });
    expect((await app.api.listFacts({ dataset })).facts).toMatchObject([{ predicate: "grows" }]);
  });
});

describe("merging two entities", () => {
  const knows = (object, objectType = "PERSON") => ({ predicate: "knows", object, objectType });

  async function merge(app, isMerged, isKept) {
    const { entities } = await app.api.listEntities({ dataset });
    const [entityId, intoEntityId] = [isMerged, isKept].map((is) => entities.find(is).entityId);
    return keepingThePast(app, () => app.api.mergeEntities({ dataset, entityId, intoEntityId }));
  }
  const named = (name) => (entity) => entity.name === name;

  test("joins their facts and timelines, and later mentions of either name land on the one", async () => {
    const app = await newApp();
    const { facts } = await app.add(
      knows("Bob"),
      knows("Robert"),
      livesIn("Ghent", { subject: "Robert", saidAt: "2019-01-01" }),
      livesIn("Tartu", { subject: "Bob", saidAt: "2025-01-01" }),
    );
    expect(await merge(app, named("Bob"), named("Robert"))).toMatchObject({
      entity: { name: "Robert" },
      movedFacts: 2,
    });
    expect(await app.objects()).toEqual(["Robert", "Tartu"]);
    expect((await app.api.getFactHistory(refTo(facts[0]))).fact.factId).toBe(facts[1].factId);

    const again = await app.add(knows("bob"), knows("Bob", null), livesIn("Oslo", { subject: "Bob" }));
    expect(again.facts).toMatchObject([
      { factId: facts[1].factId },
      { factId: facts[1].factId },
      { subject: "Robert" },
    ]);
    expect(await app.objects({ entity: "Bob" })).toEqual(["Oslo", "Robert"]);
    expect((await app.api.browseEntities({ dataset })).entities).toMatchObject([{ name: "Robert", aliases: ["Bob"] }]);
  });

  test("works for one name of two types", async () => {
    const app = await newApp();
    await app.add(
      knows("Norvik", "PLACE"),
      knows("Norvik", "ORG"),
      livesIn("Ghent", { subject: "Norvik", subjectType: "PLACE" }),
    );
    const { entities } = await app.api.listEntities({ dataset });
    await app.api.mergeEntities({ dataset, entityId: entities[1].entityId, intoEntityId: entities[0].entityId });
    expect((await app.api.browseEntities({ dataset })).entities).toMatchObject([{ type: "ORG", factCount: 2 }]);
  });

  test("keeps closed what a deleted fact had superseded", async () => {
    const app = await newApp();
    const moves = ["Ghent", "Tartu"].map((town) => livesIn(town, { subject: "Bob" }));
    const { facts } = await app.add(...moves, knows("Robert"));
    await app.api.deleteFact(refTo(facts[1]));
    await merge(app, named("Bob"), named("Robert"));
    expect(await app.objects()).toEqual(["Robert"]);
  });

  test("does not reach another dataset's entity", async () => {
    const app = await newApp();
    await app.add(knows("Bob"));
    await app.api.addFacts({ dataset: "other", facts: [knows("Robert")] });
    const idIn = async (name) => (await app.api.listEntities({ dataset: name })).entities[0].entityId;
    const merging = app.api.mergeEntities({
      dataset,
      entityId: await idIn(dataset),
      intoEntityId: await idIn("other"),
    });
    await expect(merging).rejects.toThrow("No entity");
  });
});

test("consolidation merges the duplicates that pass the guards, keeps their sources, and asks once", async () => {
  const app = await newApp();
  const [first, , second] = await app.chat(["I keep bees.", "Ok.", "I'm a beekeeper."]);
  const { facts } = await app.add(
    { predicate: "keeps", object: "bees", confidence: 0.6, sources: [{ messageId: first }] },
    { predicate: "is", object: "a beekeeper", sources: [{ messageId: second }] },
    { predicate: "has", object: "2 hives" },
    { predicate: "has", object: "3 hives" },
  );
  const model = judgeBy(() => "duplicate");
  const consolidate = () => consolidateFacts(app.ctx, { datasetId: app.datasetId, model });
  expect(await keepingThePast(app, consolidate)).toEqual({ merged: 1, more: false });
  expect(await consolidate()).toEqual({ merged: 0, more: false });
  expect(model.calls).toHaveLength(1);

  expect(await app.objects()).toEqual(["2 hives", "3 hives", "bees"]);
  const repeat = await app.add({ predicate: "is", object: "a beekeeper" });
  expect(repeat.facts).toMatchObject([
    { factId: facts[0].factId, confidence: 1, sources: [{ messageId: first }, { messageId: second }] },
  ]);
});
