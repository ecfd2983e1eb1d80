import { eq } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { tellings } from "@/db/schema/facts";
import { passages } from "@/db/schema/passages";
import { keysOf } from "@/memory/facts/claims/wording";
import { dataset, deleteMessages, setUpFactsApp, tablesHolding } from "@/testing/facts-app";
import { searchMessages } from "./search-messages";

const newApp = setUpFactsApp();
const from = (...messageIds) => ({ sources: messageIds.map((messageId) => ({ messageId })) });
const livesIn = (object, fields = {}) => ({ predicate: "lives in", object, exclusive: true, ...fields });

async function quotes(app) {
  const recalled = await app.api.recall({ dataset, include: ["raw", "history"] });
  return recalled.quotes.map((quote) => quote.text).sort();
}

describe("deleting a fact", () => {
  test("leaves its words in the transcript alone, even as of before", async () => {
    const app = await newApp();
    const [source, , other] = await app.chat(["I moved to Zwolle.", "Lovely!", "I cycle all over zwolle.", "Ok", "Hi"]);
    const { facts } = await app.add(livesIn("Zwolle", { objectType: "PLACE", ...from(source) }), {
      predicate: "rides",
      object: "a bicycle",
      ...from(other),
    });
    const asOf = app.clock.now().toISOString();
    const ref = { dataset, factId: facts[0].factId };
    expect(await app.api.deleteFact(ref)).toMatchObject({ factId: ref.factId, deleted: true });

    expect(await tablesHolding(app.ctx.db, "zwoll")).toEqual(["messages"]);
    const { facts: left } = await app.api.listFacts({ dataset, asOf, includeInvalidated: true });
    expect(left).toMatchObject([{ object: "a bicycle", sources: [{ messageId: other, quote: null }] }]);
    expect(await quotes(app)).toEqual(["Hi"]);
    await expect(app.api.deleteFact(ref)).rejects.toThrow("No fact");
    await expect(app.api.getFactHistory(ref)).rejects.toThrow("No fact");
  });

  test("keeps closed what it superseded, and lets it return when it is said again", async () => {
    const app = await newApp();
    const { facts } = await app.add(
      livesIn("Ghent", { saidAt: "2019-01-01" }),
      livesIn("Tartu", { saidAt: "2025-01-01" }),
    );
    await app.api.deleteFact({ dataset, factId: facts[1].factId });
    await app.add(livesIn("Oslo", { saidAt: "2020-01-01" }));
    expect(await app.objects()).toEqual([]);
    const { facts: history } = await app.api.listFacts({ dataset, includeInvalidated: true });
    expect(history[0]).toMatchObject({ object: "Oslo", invalidAt: "2025-01-01T00:00:00.000Z", supersededBy: null });
    await app.add(livesIn("Tartu"));
    expect(await app.objects()).toEqual(["Tartu"]);
  });

  test("that is only a plan leaves the present value open", async () => {
    const app = await newApp();
    const { facts } = await app.add(livesIn("Ghent"), livesIn("Tartu", { validAt: "2027-03-01" }));
    await app.api.deleteFact({ dataset, factId: facts[1].factId });
    expect(await app.objects({ validAt: "2028-01-01" })).toEqual(["Ghent"]);
  });

  test("takes its earlier wordings along, and keeps entities that other facts name", async () => {
    const app = await newApp();
    const { facts } = await app.add(
      { subject: "Anna", predicate: "takes", object: "Quetiapin", objectType: "PRODUCT" },
      { subject: "Anna", predicate: "likes", object: "tea" },
    );
    const { fact } = await app.api.editFact({ dataset, factId: facts[0].factId, object: "Quetiapine" });
    await app.api.deleteFact({ dataset, factId: fact.factId });
    expect(await tablesHolding(app.ctx.db, "quetiap")).toEqual([]);
    expect((await app.api.listEntities({ dataset })).entities).toMatchObject([{ name: "Anna" }]);
  });

  test("with its sources deletes those messages and what rested on them alone", async () => {
    const app = await newApp();
    const [first, , second] = await app.chat(["I breed axolotls, like tea and sing.", "Nice.", "I like tea."]);
    const { facts } = await app.add(
      { predicate: "breeds", object: "axolotls", ...from(first) },
      { predicate: "does", object: "singing", ...from(first) },
      { predicate: "likes", object: "tea", ...from(first, second) },
    );
    await app.api.deleteFact({ dataset, factId: facts[0].factId, withSources: true });
    expect(await tablesHolding(app.ctx.db, "axolotl")).toEqual([]);
    const { facts: left } = await app.api.listFacts({ dataset, includeInvalidated: true });
    expect(left).toMatchObject([{ object: "tea", sources: [{ messageId: second, quote: "I like tea." }] }]);
  });

  test("does not reach another dataset's fact", async () => {
    const app = await newApp();
    const { facts } = await app.api.addFacts({ dataset: "other", facts: [livesIn("Ghent")] });
    await expect(app.api.deleteFact({ dataset, factId: facts[0].factId })).rejects.toThrow("No fact");
    expect(await app.api.deleteFacts({ dataset, factIds: [facts[0].factId] })).toMatchObject({ deleted: 0 });
    expect(await app.objects({ dataset: "other" })).toEqual(["Ghent"]);
  });
});

describe("a deleted fact's sentences", () => {
  test("go without the rest of their message, and without a namesake", async () => {
    const app = await newApp();
    const allergy = "I am severely allergic to apples. My EpiPen is in the blue bag.";
    await app.chat([allergy]);
    const [source] = await app.chat(["I keep bees. I work at Apple. The roof leaks."]);
    const { facts } = await app.add({ predicate: "works at", object: "Apple", ...from(source) });
    const { erased } = await app.api.deleteFact({ dataset, factId: facts[0].factId });
    expect(erased.sentences).toMatchObject([{ messageId: source, text: "I work at Apple." }]);
    expect((await quotes(app)).join(" ")).toBe(`${allergy} I keep bees. The roof leaks.`);
  });

  test.each([
    ["Orbis", "I work at Orbis and I am allergic to sesame.", ["I am allergic to sesame."]],
    ["Orbis", "I keep bees, and I work at Orbis.", ["I keep bees"]],
    ["Orbis", "Trabajo en Orbis y soy celíaca.", ["soy celíaca."]],
    ["Orbis", "I work at Orbis and I hate it there.", []],
    ["华为", "我在华为工作，工资很低，我对芒果过敏。", ["我对芒果过敏。"]],
  ])("leave a clause that stands by itself: %s in %s", async (object, said, kept) => {
    const app = await newApp();
    const [source] = await app.chat([said]);
    const { facts } = await app.add({ predicate: "works at", object, ...from(source) });
    await app.api.deleteFact({ dataset, factId: facts[0].factId });
    const left = await app.ctx.db.select().from(passages).where(eq(passages.messageId, source));
    expect(left.map(({ text }) => text)).toEqual(kept);
  });

  test.each([
    ["drives", "Honda Civic", "I drive a Civic."],
    ["живёт в", "Москва", "Я живу в Москве."],
  ])("are found in a short or inflected form: %s %s", async (predicate, object, said) => {
    const app = await newApp();
    await app.chat([`${said} Kept.`]);
    const { facts } = await app.add({ predicate, object });
    await app.api.deleteFact({ dataset, factId: facts[0].factId });
    expect(await quotes(app)).toEqual(["Kept."]);
  });

  test("are found under an alias, and in another fact's sentence", async () => {
    const app = await newApp();
    await app.chat(["Bob is back. Kept."]);
    const { facts } = await app.add(
      { predicate: "dates", object: "Robert", objectType: "PERSON", objectAliases: ["Bob"] },
      { predicate: "visits", object: "Oslo", text: "The user visits Oslo with Robert." },
    );
    await app.api.deleteFact({ dataset, factId: facts[0].factId });
    expect(await quotes(app)).toEqual(["Kept."]);
    expect(await tablesHolding(app.ctx.db, "robert")).toEqual([]);
    expect(await app.objects()).toEqual(["Oslo"]);
  });

  test("spare one that states a fact about another kind of thing with the same name", async () => {
    const app = await newApp();
    const [[job], [allergy]] = [await app.chat(["我在苹果工作。"]), await app.chat(["我对苹果过敏。"])];
    const { facts } = await app.add(
      { predicate: "工作于", object: "苹果", objectType: "ORG", ...from(job) },
      { predicate: "过敏", object: "苹果", objectType: "FOOD", ...from(allergy) },
    );
    const { erased } = await app.api.deleteFact({ dataset, factId: facts[0].factId });
    expect(erased.sentences).toMatchObject([{ text: "我在苹果工作。" }]);
  });
});

test.each([true, false])(
  "no guess matches a hash that is kept of a deleted fact (exclusive: %s)",
  async (exclusive) => {
    const app = await newApp();
    const claim = { subject: "Odile", predicate: "was diagnosed with", object: "lupus" };
    const { facts: added } = await app.add({ ...claim, exclusive }, livesIn("Ghent"));
    await app.api.deleteFact({ dataset, factId: added[0].factId });
    const { subjectKey, predicateKey, objectKey, slot } = keysOf(claim);
    for (const key of [subjectKey, predicateKey, objectKey, slot])
      expect(await tablesHolding(app.ctx.db, key)).toEqual([]);
    const told = await app.ctx.db.select().from(tellings).where(eq(tellings.factId, added[0].factId));
    expect(told).toMatchObject([{ tiebreak: 32767 }]);
  },
);

test("a report lists the first hundred of each kind, cut short, and counts them all", async () => {
  const app = await newApp();
  await app.chat(Array(130).fill("x ".repeat(400)));
  const { erased } = await app.api.forgetDataset({ dataset, dryRun: true });
  expect([erased.counts.messages, erased.messages.length, erased.messages[0].text.length]).toEqual([130, 100, 300]);
});

describe("deleting by a filter", () => {
  test("takes history too, and in a scope nothing from outside it", async () => {
    const app = await newApp();
    const likes = (object, scope) => ({ predicate: "likes", object, scope });
    await app.add(livesIn("Ghent"), livesIn("Tartu"), likes("tea"), likes("figs", "a/b"), likes("plums", "ab"));
    expect(await app.api.deleteFacts({ dataset, filter: { predicate: "lives_in" } })).toMatchObject({ deleted: 2 });
    expect(await app.api.deleteFacts({ dataset, filter: { scope: "a" } })).toMatchObject({ deleted: 1 });
    expect(await app.api.deleteFacts({ dataset, filter: { q: "%" } })).toMatchObject({ deleted: 0 });
    expect(await app.objects({ includeInvalidated: true })).toEqual(["plums", "tea"]);
  });

  test.each([
    {},
    { filter: {} },
    { filter: { q: " " } },
    { filter: { threadTags: [] } },
    { filter: { q: "a", scop: "b" } },
  ])("refuses %j", async (which) => {
    const app = await newApp();
    await expect(app.api.deleteFacts({ dataset, ...which })).rejects.toMatchObject({ code: "BAD_REQUEST" });
  });
});

test("deleting one of a fact's messages takes that telling out of its past, and reopens nothing", async () => {
  const app = await newApp();
  const [early, , late] = await app.chat(["Tartu is home.", "Ok.", "Still in Tartu."]);
  await app.add(livesIn("Ghent", { saidAt: "2019-01-01" }), livesIn("Tartu", { saidAt: "2022-01-01", ...from(early) }));
  const asOf = app.clock.now().toISOString();
  await app.add(livesIn("Tartu", { saidAt: "2025-01-01", ...from(late) }));
  await deleteMessages(app.ctx, app.datasetId, [early]);

  expect((await app.api.listFacts({ dataset, includeInvalidated: true })).facts).toMatchObject([
    { object: "Tartu", validAt: "2025-01-01T00:00:00.000Z", validUntil: null, sources: [{ messageId: late }] },
    { object: "Ghent", validUntil: "2022-01-01T00:00:00.000Z" },
  ]);
  expect(await app.objects({ asOf, includeInvalidated: true })).toEqual(["Ghent"]);
});

test("deleting a fact's latest message does not end the fact", async () => {
  const app = await newApp();
  const [early, , late] = await app.chat(["Tartu is home.", "Ok.", "Still in Tartu."]);
  await app.add(livesIn("Tartu", from(early)), livesIn("Tartu", from(late)));
  await deleteMessages(app.ctx, app.datasetId, [late]);
  expect(await app.objects()).toEqual(["Tartu"]);
});

test("a search of messages catches up with what was added, merged in and deleted since an earlier one", async () => {
  const app = await newApp();
  const search = (object, earlier) =>
    searchMessages(app.ctx.db, app.datasetId, [{ subject: "user", predicate: "likes", object }], earlier);
  const found = ({ mentions }) => mentions.map(({ messageId }) => messageId).sort();
  const [merged] = await app.chat(["Figs, please."], { dataset: "visitor" });
  const [kept, plums, gone] = await app.chat(["I like figs.", "And plums?", "Only figs."], { key: "main" });
  const earlier = await search("figs");
  expect(found(earlier)).toEqual([kept, gone]);

  const [added] = await app.chat(["One more fig."], { key: "main" });
  await app.api.mergeDataset({ dataset: "visitor", into: dataset });
  await deleteMessages(app.ctx, app.datasetId, [gone]);
  expect(found(await search("figs", earlier))).toEqual([merged, kept, added]);
  expect(found(await search("figs", { ...earlier, mentions: [] }))).toEqual([merged, added]);
  expect(found(await search("plums", earlier))).toEqual([plums]);
});

test("a dry run says that nothing was deleted, and reports what would be", async () => {
  const app = await newApp();
  const [{ factId }] = (await app.add({ predicate: "keeps", object: "bees" })).facts;
  const dry = { dataset, dryRun: true };
  const erased = { counts: { facts: 1 } };
  expect(await app.api.deleteFact({ ...dry, factId })).toMatchObject({ deleted: false, erased });
  expect(await app.api.deleteFacts({ ...dry, factIds: [factId] })).toMatchObject({ deleted: 0, erased });
  expect(await app.api.forgetDataset(dry)).toMatchObject({ deleted: { facts: 0, entities: 0 }, erased });
});
