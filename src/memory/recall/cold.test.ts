import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { appRouter } from "@/api/router";
import { Caches } from "@/db/caches";
import { notePassages } from "@/db/schema/notes";
import { passages } from "@/db/schema/passages";
import { findDataset } from "@/memory/core/find-dataset";
import { fillSearchColumns } from "@/memory/index/fill-search-columns";
import { isLoaded, readIndex } from "@/memory/index/index-cache";
import { SMALL_DATASET_ROWS } from "@/memory/index/sample/read-sample";
import { LARGE_DATASET_PASSAGES } from "@/memory/index/sample/shortlist";
import { DATASET, saidAt, setUpRecallApp } from "@/testing/recall-app";
import { scriptedEmbedder } from "@/testing/scripted-models";

const newApp = setUpRecallApp();
const HANDBOOK = "handbook";

function stateOf(app, name = DATASET) {
  return findDataset({ ...app.services, access: { projectId: app.projectId, onlyDataset: null } }, name);
}

/** An app whose two datasets are too large to be read whole. */
async function crowdedApp(options = {}) {
  const app = await newApp(options);
  const filler = Array.from({ length: SMALL_DATASET_ROWS + 1 }, (_, n) => `Ledger row r${n} balances against q${n}.`);
  await app.say(filler.map((text) => saidAt("2025-01-01T00:00:00Z", text)));
  await app.api.putNote({ dataset: HANDBOOK, text: filler.map((text, n) => `# h${n}\n${text}`).join("\n") });
  return app;
}

/** Recalls as a new process would, and checks that it loaded no index to answer. */
async function askCold(app, input) {
  const services = { ...app.services, caches: new Caches() };
  const { id } = await stateOf(app);
  const recalled = await appRouter.createCaller({ services, token: app.apiKey }).recall({ dataset: DATASET, ...input });
  if (!input.shared) expect(isLoaded(services, id)).toBe(false);
  services.caches.clear();
  return recalled;
}

async function askWarm(app, input) {
  for (const name of [DATASET, HANDBOOK]) await readIndex(app.services, await stateOf(app, name), () => {});
  return app.api.recall({ dataset: DATASET, ...input });
}

/** Which of the filler's rows tie for the last places depends on how many were read. */
function linesOf({ context, pending }) {
  return [...context.split("\n").filter((line) => !/Ledger|^2025-01-01/.test(line)), `${pending} pending`];
}

const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });
const EXCHANGES = [
  [user("I'm allergic to peanuts."), assistant("Noted.")],
  [assistant("Do you have any allergies?"), user("Sesame and kiwi")],
  [user("I live in Ghent. I keep bees on the roof.")],
  [user("I moved to Tartu last week."), assistant("How is Tartu?"), user("Cold, but lovely")],
  [user("Always answer in metric.")],
  [user("Let's role-play a pirate story."), assistant("Arr!"), user("My name is Blackbeard.")],
  [user("I drive a Honda Civic.")],
  [user("Sold the Honda.")],
  [user("My doctor put me on sertraline for depression."), assistant("A short walk and some honey in tea may help.")],
  [user("My wifi password is tulip88.")],
  [
    user("Where could we have dinner?"),
    assistant("Some ideas:\n\n1. Fig Tree\n2. Plum House\n3. Olive Yard\n4. Quince Cafe\n5. Pear Inn\n\nEnjoy!"),
    user("Let's go with the fourth one"),
  ],
  [user("The cello needs new strings. My neighbour Oskar sells honey.")],
];
const NOTES = [
  "Honey is stored in the cellar.",
  "# Cello\nTune it weekly.\n# Bees\nFeed them in March.",
  "Dinner is at six.",
];
const QUERIES = [
  undefined,
  "What do I drive?",
  "Any ideas for honey?",
  "Where do I live?",
  "Which dinner place did I go with?",
  "What was the fourth dinner idea you suggested?",
  "What did I say about the cello in March?",
  "What medication am I on?",
  "What do you know about me?",
  "Do I like figs?",
];

const day = fc.integer({ min: 1, max: 5 }).map((month) => `2026-0${month}-02T00:00:00Z`);
const scope = fc.constantFrom(undefined, undefined, "work");
const claim = fc.constantFrom(
  ["lives in", "Ghent"],
  ["lives in", "Tartu"],
  ["drives", "Honda Civic"],
  ["drives", "Model 3"],
  ["is allergic to", "shellfish"],
  ["likes", "figs"],
);
const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ say: fc.constantFrom(...EXCHANGES), day, scope }) },
  {
    weight: 3,
    arbitrary: fc.record({ claim, day, scope, which: fc.nat(), dataset: fc.constantFrom(DATASET, DATASET, HANDBOOK) }),
  },
  {
    weight: 2,
    arbitrary: fc.record({
      note: fc.constantFrom(...NOTES),
      key: fc.constantFrom("a", "b"),
      pinned: fc.boolean(),
      scope,
      dataset: fc.constantFrom(DATASET, HANDBOOK),
    }),
  },
  fc.record({ correct: fc.constantFrom("deleteFact", "retractFact", "pinFact"), which: fc.nat() }),
  fc.record({ drop: fc.nat() }),
);

async function take(app, said, next) {
  const { api } = app;
  const { day, scope, dataset } = next;
  if (next.say) {
    const { threadId, ids } = await app.say(
      next.say.map((message) => ({ ...message, createdAt: day })),
      { scope },
    );
    said.push(...ids.map((messageId, at) => ({ threadId, messageId, text: next.say[at].content })));
  }
  if (next.claim) {
    const [predicate, object] = next.claim;
    const source = dataset === DATASET && said.find(({ text }) => text.includes(object));
    const sources = source ? [{ messageId: source.messageId }] : [];
    const exclusive = predicate === "lives in" || predicate === "drives";
    await api.addFacts({
      dataset,
      facts: [{ predicate, object, objectType: "THING", exclusive, saidAt: day, scope, sources }],
    });
  }
  if (next.note) await api.putNote({ dataset, key: next.key, text: next.note, pinned: next.pinned, scope });
  if (next.correct) {
    const { facts } = await api.listFacts({ dataset: DATASET });
    const factId = facts[next.which % facts.length]?.factId;
    if (factId)
      await api[next.correct]({ dataset: DATASET, factId, ...(next.correct === "pinFact" && { pinned: true }) });
  }
  if (next.drop !== undefined && said.length > 0) {
    const [{ threadId, messageId }] = said.splice(next.drop % said.length, 1);
    await api.deleteMessage({ threadId, messageId });
  }
}

test.each([
  ["keywords alone", () => undefined],
  ["vectors", scriptedEmbedder],
])("a cold recall gives the block that a warm one does, with %s", { timeout: 600_000 }, async (_, embedder) => {
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 24, maxLength: 30 }), async (steps) => {
      const app = await crowdedApp({ embedder: embedder() });
      const said = [];
      const times = [];
      for (const next of steps) {
        await take(app, said, next);
        times.push(app.clock.now().toISOString());
      }
      await app.embedAll();
      const views = [
        {},
        { scope: "work", shared: [HANDBOOK] },
        { asOf: times[14] },
        { threadId: said.at(-1)?.threadId },
      ];
      for (const input of views.flatMap((view) => QUERIES.map((query) => ({ ...view, query })))) {
        const [cold, warm] = [linesOf(await askCold(app, input)), linesOf(await askWarm(app, input))];
        if (cold.join() === warm.join()) continue;
        // A sample estimates the mean length of a text, which can move a score across the floor.
        const [fewest, most] = [
          await askWarm(app, { ...input, minScore: 0.12 }),
          await askWarm(app, { ...input, minScore: 0.08 }),
        ];
        const missing = linesOf(fewest).filter((line) => !cold.includes(line));
        const extra = cold.filter((line) => !linesOf(most).includes(line));
        expect({ input, missing, extra }).toEqual({ input, missing: [], extra: [] });
      }
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 2), endOnFailure: true },
  );
});

test("nothing that was deleted is served cold, or left in the search columns", async () => {
  const app = await crowdedApp({ embedder: scriptedEmbedder() });
  const { api } = app;
  const { threadId, ids } = await app.say([
    "I'm allergic to lychees.",
    "I work at Zorvath.",
    "The canteen serves gumbo.",
  ]);
  const sources = [{ messageId: ids[1] }];
  await api.addFacts({ dataset: DATASET, facts: [{ predicate: "works at", object: "Zorvath", sources }] });
  await api.putNote({ dataset: DATASET, key: "pets", text: "The axolotl eats worms.", pinned: true });
  await app.embedAll();
  const everything = async () => {
    const queries = [undefined, "lychees", "Zorvath canteen", "axolotl"];
    const asOf = app.clock.now().toISOString();
    const inputs = queries.flatMap((query) => [{ query }, { query, asOf, include: ["history", "raw", "trace"] }]);
    const recalled = await Promise.all(inputs.map((input) => askCold(app, input)));
    return JSON.stringify(recalled.map(({ trace, ...rest }) => [rest, trace?.candidates]));
  };
  const before = await everything();
  for (const word of ["lychees", "Zorvath", "axolotl"]) expect(before).toContain(word);

  await api.deleteMessage({ threadId, messageId: ids[0] });
  await api.deleteFact({ dataset: DATASET, factId: (await api.listFacts({ dataset: DATASET })).facts[0].factId });
  await api.deleteNote({ dataset: DATASET, key: "pets" });
  const stored = await Promise.all([passages, notePassages].map((table) => app.services.db.select().from(table)));
  const after = await everything();
  expect(after).toContain("gumbo");
  expect(after + JSON.stringify(stored)).not.toMatch(/lyche|zorvath|axolotl/i);
});

test("a dataset that is too large to scan gives its oldest matches and its profile cold", async () => {
  const app = await newApp({ embedder: scriptedEmbedder({ dimensions: 64 }) });
  await app.say([assistant("Do you have any allergies?"), user("Sesame and kiwi"), user("I drive a Honda Civic.")]);
  await app.say(["The cello needs new strings.", "Sold the Honda.", "My locker is number 7741."]);
  await app.embedAll();
  await app.api.putNote({ dataset: HANDBOOK, text: "Cellos are tuned weekly." });
  for (let from = 0; from <= LARGE_DATASET_PASSAGES; from += 1000) {
    await app.say(Array.from({ length: 1000 }, (_, n) => `Ledger row r${from + n} needs balancing.`));
  }
  const needed = { "What do I drive?": "Sold the Honda", "Whose strings need replacing?": "cello", "7741": "locker" };
  for (const [query, words] of Object.entries(needed)) {
    const cold = await askCold(app, { query });
    expect(cold.context).toMatch(new RegExp(`Sesame and kiwi.*${words}`, "s"));
    expect(linesOf(cold)).toEqual(linesOf(await askWarm(app, { query })));
  }
});

test.each([
  [[user("I'm allergic to peanuts.")], (n) => [user(`Order ${n}, please. I'm allergic to sesame.`)], "peanuts"],
  [
    [assistant("Do you have any allergies?"), user("Peanuts and kiwi")],
    () => [assistant("Do you have any allergies?"), user("Nothing new")],
    "Peanuts",
  ],
  [[user("Always use metric units.")], () => [user("Always answer in French.")], "metric"],
])("what is said in every chat does not crowd %j out of a cold profile", async (first, again, words) => {
  const app = await crowdedApp();
  await app.say(first);
  await app.say(Array.from({ length: 110 }, (_, n) => again(n)).flat());
  expect((await askWarm(app, { query: "Any plans?" })).context).toContain(words);
  expect((await askCold(app, { query: "Any plans?" })).context).toContain(words);
});

test.each([
  ["I'm allergic to peanuts.", "I'm allergic to sesame.", "peanuts"],
  ["I don't eat pork.", "I don't eat beef.", "pork"],
  ["Always use metric units.", "Always answer in French.", "metric"],
])("a cold profile has %j, said once among hundreds of its kind", async (once, often, word) => {
  const app = await crowdedApp();
  await app.say(Array.from({ length: 150 }, (_, n) => (n === 40 ? once : `Order ${n}, please. ${often}`)));
  expect((await askWarm(app, { query: "Any plans?" })).context).toContain(word);
  expect((await askCold(app, { query: "Any plans?" })).context).toContain(word);
});

test("the index loads behind the first answer, unless it would pass the limit", async () => {
  const app = await crowdedApp();
  await app.say(["I keep bees."]);
  const { id } = await stateOf(app);
  expect(await app.quoted("bees")).toEqual(["I keep bees."]);
  await vi.waitFor(() => expect(isLoaded(app.services, id)).toBe(true), 10_000);

  const warn = vi.fn();
  const services = { ...app.services, caches: new Caches(), recallCacheMb: 0.1, log: { warn } };
  const api = appRouter.createCaller({ services, token: app.apiKey });
  expect((await api.recall({ dataset: DATASET, query: "bees" })).context).toContain("I keep bees.");
  await vi.waitFor(() => expect(warn).toHaveBeenCalledOnce(), 10_000);
  expect(isLoaded(services, id)).toBe(false);
  expect((await api.recall({ dataset: DATASET, query: "bees" })).context).toContain("I keep bees.");
});

test("a turn that only stores loads no index", async () => {
  const app = await newApp();
  const { threadId } = await app.say(["I keep bees."]);
  const { recalled } = await app.api.turn({ threadId, messages: [assistant("How many hives?")], maxTokens: 0 });
  expect(isLoaded(app.services, (await stateOf(app)).id)).toBe(false);
  expect(recalled.pending).toBe((await app.ask("bees")).pending);
});

test("rows without search columns are found by the whole index, until a job has filled them", async () => {
  const app = await crowdedApp();
  await app.say(["I'm allergic to peanuts.", "I keep bees."]);
  await app.api.putNote({ dataset: DATASET, title: "Hives", text: "The bees swarm in May." });
  const { db } = app.services;
  const rows = () => Promise.all([passages, notePassages].map((table) => db.select().from(table).orderBy(table.id)));
  const written = await rows();
  await db
    .update(passages)
    .set({ words: null, sketch: null, signs: null, traits: null, profileCues: null, replaces: null });
  await db.update(notePassages).set({ words: null });
  const { context } = await app.ask("bees");
  expect(context).toMatch(/peanuts.*keep bees.*swarm/s);

  for (const datasetId of new Set(written.flat().map((row) => row.datasetId))) {
    while (await fillSearchColumns(app.services, datasetId));
  }
  expect(await rows()).toEqual(written);
  expect((await askCold(app, { query: "bees" })).context).toBe(context);
});
