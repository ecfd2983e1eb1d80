import { expect, test } from "vitest";
import { DATASET, saidAt, setUpRecallApp } from "@/testing/recall-app";

const newApp = setUpRecallApp();
const OLD = "My favourite colour is blue.";
const UPDATE = "I changed my mind over the long winter, and these days green is my favourite colour.";
const QUERY = "What is my favourite colour?";

async function withOldStatement(options?) {
  const app = await newApp(options);
  const sayOn = async (day, text) => (await app.say([saidAt(`${day}T10:00:00Z`, text)])).ids[0];
  const tell = (...facts) => app.api.addFacts({ dataset: DATASET, facts });
  await sayOn("2025-01-01", OLD);

  /** At every budget that serves the old statement, of which there must be one. */
  async function expectBeside(update, query = QUERY) {
    const blocks: string[] = [];
    for (let maxTokens = 16; maxTokens < 180; maxTokens += 6)
      blocks.push((await app.ask(query, { maxTokens })).context);
    const withOld = blocks.filter((block) => block.includes(OLD));
    expect(withOld).not.toEqual([]);
    for (const block of withOld) expect(block).toContain(update);
  }
  return { ...app, sayOn, tell, expectBeside };
}

test.each([
  "What is my favourite colour today?",
  "Pick my favourite colour for tomorrow",
  "I painted a lot last month. Which was my favourite colour?",
  "A bike in my favourite colour for 2000 dollars",
])("a date in the query leaves an update with its statement: %s", async (query) => {
  const { sayOn, expectBeside } = await withOldStatement();
  await sayOn("2026-01-01", UPDATE);
  await expectBeside("green", query);
});

test("a query about a past period gets what was said then, without what came after", async () => {
  const { sayOn, quoted } = await withOldStatement({ settings: { semantic: { quotesInContext: 1 } } });
  await sayOn("2026-03-01", UPDATE);
  expect(await quoted("What was my favourite colour in 2025?")).toEqual([OLD]);
});

test("a question asked since does not pass for the update", async () => {
  const { sayOn, expectBeside } = await withOldStatement();
  await sayOn("2026-01-01", UPDATE);
  await sayOn("2026-02-01", QUERY);
  await expectBeside("green");
});

test("nor does a later match on another part of the query", async () => {
  const { sayOn, expectBeside } = await withOldStatement();
  await sayOn("2026-01-01", UPDATE);
  await sayOn("2026-02-01", "Shoe size: nine.");
  await expectBeside("green", "My favourite colour and shoe size");
});

test("nor does a fact from another sentence of the update's message", async () => {
  const { sayOn, tell, expectBeside } = await withOldStatement();
  const messageId = await sayOn("2026-01-01", `I own a dog. ${UPDATE}`);
  await tell({ predicate: "owns", object: "dog", sources: [{ messageId }] });
  await expectBeside("green");
});

test("a fact written with no source may be the update", async () => {
  const { tell, expectBeside } = await withOldStatement();
  await tell({ predicate: "has favourite colour", object: "green" });
  await expectBeside("green");
});

test("spare room does not go to a statement whose update did not fit", async () => {
  const { sayOn, expectBeside } = await withOldStatement();
  await sayOn("2026-01-01", UPDATE);
  for (let day = 10; day < 24; day++)
    await sayOn(`2024-01-${day}`, `Favourite colour, favourite colour ${"§¶".repeat(90)}`);
  await sayOn("2024-02-01", "Hello.");
  await expectBeside("green");
});

test("with quotes turned off, a later mention does not keep a fact out", async () => {
  const { sayOn, tell, known } = await withOldStatement({ settings: { semantic: { quotesInContext: 0 } } });
  await tell({ predicate: "is allergic to", object: "nuts", pinned: true, saidAt: "2025-01-01" });
  await sayOn("2026-01-01", "Being allergic to nuts is a bore.");
  expect(await known("allergic to nuts")).toEqual(["nuts"]);
});

test("answers when a fact and a quote each come after the other", async () => {
  const { sayOn, tell, ask } = await withOldStatement();
  await sayOn("2026-01-01", "Green apples, green pears.");
  const messageId = await sayOn("2026-02-01", "I like green.");
  await tell({ predicate: "likes", object: "green", saidAt: "2025-06-01", sources: [{ messageId }] });
  expect((await ask("green")).context).toContain("user likes green");
});

test.each(["I drive a Civic with the plate KX12.", "I drive a Civic. Its plate is KX12."])(
  "a fact does not stand for words that the query asks about and it lacks: %s",
  async (text) => {
    const { say, tell, ask } = await withOldStatement({ settings: { semantic: { quotesInContext: 2 } } });
    const { ids } = await say([text, "Anyway.", "Lovely day.", "See you."]);
    await tell({ predicate: "drives", object: "civic", sources: [{ messageId: ids[0] }] });
    expect((await ask("What is my plate?")).context).toContain("KX12");
    expect((await ask("What is the plate of my Civic?")).context).toContain("KX12");
    expect((await ask("What do I drive?")).context).not.toContain("I drive");
  },
);
