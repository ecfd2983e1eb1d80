import { describe, expect, it } from "vitest";
import { SodaError } from "@/contract/errors";
import { modelDown } from "@/models/waits";
import { drainPipeline } from "@/testing/drain-pipeline";
import { setUpInspectedApp } from "@/testing/inspected-app";
import { scriptedEmbedder, scriptedModel } from "@/testing/scripted-models";

const createApp = setUpInspectedApp();
const dataset = "u_1";

async function appWith(facts, options?) {
  const app = await createApp(options);
  const added = facts.length > 0 ? (await app.api.addFacts({ dataset, facts })).facts : [];
  const browse = (more = {}) => app.admin.browseFacts({ dataset, show: "current", ...more });
  const objects = async (more = {}) => (await browse(more)).facts.map(({ object }) => object).sort();
  return { ...app, refs: added.map(({ factId }) => ({ dataset, factId })), browse, objects };
}
const songs = (length) => Array.from({ length }, (_, n) => ({ predicate: "likes", object: `song ${n}` }));
const drives = (object, saidAt) => ({ predicate: "drives", object, saidAt, exclusive: true });
const said = (content, more = {}) => ({ role: "user", content, ...more });

describe("the list of facts", () => {
  it("shows on a later page what was edited and retracted since the first", async () => {
    const { api, browse, objects } = await appWith(songs(6).map((song, n) => ({ ...song, saidAt: `202${n}-01-01` })));
    const later = { cursor: (await browse({ limit: 3 })).nextCursor };
    const [edited, retracted] = (await browse(later)).facts;
    await api.editFact({ dataset, factId: edited.factId, object: "jazz" });
    await api.retractFact({ dataset, factId: retracted.factId });
    expect(await objects(later)).toEqual(["jazz", "song 0"]);
    expect(await objects({ ...later, show: "all" })).toEqual(["jazz", "song 0", "song 1"]);
    expect((await browse({ show: "retracted" })).facts).toMatchObject([{ object: "song 1", isRetracted: true }]);
  });

  it("deletes the live fact by the id that it had two edits ago, but not by its old words", async () => {
    const { api, refs, objects } = await appWith(songs(2));
    const { fact } = await api.editFact({ ...refs[0], object: "jazz" });
    await api.editFact({ dataset, factId: fact.factId, object: "bebop" });
    await api.editFact({ ...refs[1], object: "folk" });
    expect((await api.deleteFact(refs[0])).erased.facts).toMatchObject([{ object: "bebop" }]);
    await api.deleteFacts({ dataset, filter: { q: "song" } });
    expect(await objects({ show: "all" })).toEqual(["folk"]);
  });

  it("deletes all that match and no other, past one page and the retracted too", async () => {
    const { api, admin, refs, objects } = await appWith([...songs(60), { predicate: "plays", object: "cello" }]);
    await api.retractFact(refs[0]);
    const search = { dataset, q: "son" };
    expect((await admin.deleteMatchingFacts({ ...search, show: "current", dryRun: true })).erased.counts.facts).toBe(
      59,
    );
    expect((await admin.deleteMatchingFacts({ ...search, show: "all" })).deleted).toBe(60);
    expect(await objects({ show: "all" })).toEqual(["cello"]);
  });

  it("deletes none once other facts match than in the dry run, even if as many", async () => {
    const { api, admin, refs, objects } = await appWith(songs(2));
    const search = { dataset, q: "song", show: "current" };
    const planned = await admin.deleteMatchingFacts({ ...search, dryRun: true });
    await api.retractFact(refs[0]);
    await api.addFacts({ dataset, facts: [{ predicate: "wrote", object: "a song" }] });
    await expect(admin.deleteMatchingFacts({ ...search, ifMatched: planned.matched })).rejects.toThrow("other facts");
    expect(await objects()).toEqual(["a song", "song 1"]);
    const { matched } = await admin.deleteMatchingFacts({ ...search, dryRun: true });
    expect((await admin.deleteMatchingFacts({ ...search, ifMatched: matched })).deleted).toBe(2);
  });

  it("finds part of a word or of a name, in any case and with or without accents", async () => {
    const { api, admin, objects } = await appWith([
      { predicate: "goes running in", object: "Otepää", objectType: "PLACE" },
      { subject: "Мария", predicate: "likes", object: "100% rye" },
    ]);
    for (const q of ["ote", "TEPAA", "runni", "ran ote"]) expect(await objects({ q }), q).toEqual(["Otepää"]);
    for (const q of ["Мари", "%", "ike"]) expect(await objects({ q }), q).toEqual(["100% rye"]);
    expect(await objects({ name: "otepa" })).toEqual(["Otepää"]);
    expect(await objects({ name: "rye" })).toEqual([]);
    expect((await api.browseEntities({ dataset, q: "tepaa" })).total).toBe(1);
    expect((await admin.searchDataset({ dataset, kind: "facts", q: "otep" })).hits).toHaveLength(1);
    expect((await admin.getTimeline({ dataset, q: "otep" })).lanes).toHaveLength(1);
  });
});

it("an entity's old name finds it everywhere after a merge", async () => {
  const { api, admin, objects } = await appWith([
    { subject: "Bob", predicate: "plays", object: "chess" },
    { subject: "Robert Smith", predicate: "works at", object: "Norvik" },
    { subject: "Anna", predicate: "plays", object: "cello" },
  ]);
  const [, bob, robert] = (await api.listEntities({ dataset })).entities;
  await api.mergeEntities({ dataset, entityId: bob.entityId, intoEntityId: robert.entityId });
  for (const filter of [{ q: "Bob" }, { subject: "bob" }, { entity: "Bob" }]) {
    expect((await api.listFacts({ dataset, ...filter })).total, JSON.stringify(filter)).toBe(2);
  }
  expect((await api.listFacts({ dataset, q: "bob plays" })).facts).toMatchObject([{ object: "chess" }]);
  for (const typed of [{ q: "bo" }, { name: "Bo" }]) expect(await objects(typed)).toEqual(["Norvik", "chess"]);
  expect((await api.browseEntities({ dataset, q: "Bob" })).entities).toMatchObject([robert]);
  expect(await admin.getEntity({ dataset, entityId: bob.entityId })).toEqual({ ...robert, aliases: ["Bob"] });
  expect((await api.recall({ dataset, query: "Bob" })).context).toContain("Robert Smith plays chess");
  expect((await api.recall({ dataset, query: "Where does Bob work?" })).context).toContain("Norvik");
});

it("an edit of a superseded fact's dates takes effect at once, or is refused and leaves no trace", async () => {
  const { api, refs } = await appWith([drives("Civic", "2019-01-01"), drives("Model 3", "2020-01-01")]);
  for (const validUntil of ["2021-06-01", null]) {
    await expect(api.editFact({ ...refs[0], validUntil })).rejects.toThrow("ends this fact on 2020-01-01");
  }
  await api.retractFact(refs[1]);
  expect((await api.getFactHistory(refs[0])).fact.validUntil).toBeNull();
  await api.addFacts({ dataset, facts: [drives("Leaf", "2022-01-01")] });
  expect((await api.editFact({ ...refs[0], validUntil: "2021-06-01" })).fact.validUntil).toContain("2021-06-01");
  await expect(api.editFact({ ...refs[0], validUntil: "2023-01-01" })).rejects.toThrow("on 2022-01-01");
  expect((await api.editFact({ ...refs[0], validUntil: null })).fact.validUntil).toContain("2022-01-01");
});

it("the timeline leads with what held on the user's day, however many facts came later", async () => {
  const homes = Array.from({ length: 30 }, (_, n) => ({
    predicate: "lives in",
    object: `town ${n}`,
    saidAt: `${1990 + n}-05-04T21:45:00-07:00`,
    exclusive: true,
  }));
  const { admin } = await appWith([...homes, ...songs(25)]);
  const held = async (trueAt) =>
    (await admin.getTimeline({ dataset, trueAt, limit: 5 })).lanes
      .flatMap(({ beliefs }) => beliefs)
      .flatMap(({ standing, object }) => (standing === "holds" ? object : []));
  expect(await held("1991-05-03")).toEqual(["town 0"]);
  expect(await held("1991-05-04")).toEqual(["town 1"]);

  const seen = new Set();
  let cursor: string | undefined;
  do {
    const page = await admin.getTimeline({ dataset, trueAt: "1991-05-04", limit: 20, cursor });
    for (const { object } of page.lanes.flatMap(({ beliefs }) => beliefs)) seen.add(object);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  expect(seen.size).toBe(55);
});

it("a line in the user's own words leaves the profile, and the rest of its message stays", async () => {
  const { api, admin } = await appWith([]);
  const messages = [
    said("I'm allergic  to prawns. My bike (a Brompton) is green."),
    { role: "assistant", content: "Do you have any other allergies?" },
    said("Peanuts"),
  ];
  await api.turn({ dataset, messages });
  const { lines } = await api.getProfile({ dataset });
  expect(lines).toHaveLength(2);
  for (const { text, source } of lines.reverse()) {
    const words = { dataset, text, messageId: source.messageId };
    const planned = await admin.withholdWords({ ...words, dryRun: true });
    expect((await admin.withholdWords(words)).erased).toEqual({ ...planned.erased, dryRun: false });
  }
  expect((await api.getProfile({ dataset })).lines).toEqual([]);
  const { context } = await api.recall({ dataset, query: "green bike, prawns, peanuts" });
  expect(context).toContain("Brompton");
  expect(context).not.toMatch(/prawns|peanuts/i);
});

it("a logged recall is explained as it was then, and is not logged again", async () => {
  const { api, admin, recallLog } = await appWith([]);
  const { threadId } = await api.turn({ dataset, messages: [said("My bike is green.")], maxTokens: 0 });
  await api.turn({ threadId, messages: [said("What colour is my bike?")] });
  await recallLog.flush();
  await new Promise((resolve) => setTimeout(resolve, 5));
  await api.addMessages({ threadId, messages: Array.from({ length: 25 }, (_, n) => said(`Bike ride ${n}.`)) });
  const [{ recallId }] = (await admin.listRecalls({ dataset })).recalls;
  const { trace, tokenCount } = await admin.explainRecall({ dataset, recallId });
  expect(tokenCount).toBe(0);
  expect(trace.hidden.map(({ reason }) => reason)).toEqual(["in_prompt", "in_prompt"]);
  const ids = trace.hidden.map(({ id }) => id);
  expect(Object.values(await admin.readItems({ ids }))).toContain("My bike is green.");
  expect(await (await createApp()).admin.readItems({ ids })).toEqual({});
  await recallLog.flush();
  expect((await admin.listRecalls({ dataset })).recalls).toHaveLength(1);
});

describe("a thread", () => {
  const long = Array.from({ length: 30 }, (_, n) => said(`Message ${n}. ${"word ".repeat(200)}`));

  it("is previewed with the options of the app's last call", async () => {
    const { api, admin } = await appWith([]);
    const { threadId } = await api.turn({ dataset, messages: long, maxTokens: 0 });
    const real = await api.prepare({ threadId, modelContextWindow: 2000, messageLimit: 25, reservedTokens: 100 });
    expect(real.overBudget).toBe(true);
    await api.turn({ threadId, messages: [], maxTokens: 0 });
    expect((await admin.previewPrompt({ threadId })).prepared).toEqual(real);
    const { prepared } = await api.turn({ threadId, messages: [said("Hi")], modelContextWindow: 3000 });
    expect((await admin.previewPrompt({ threadId })).prepared).toEqual(prepared);
  });

  it("loses a failed checkpoint's warning once no summary is wanted", async () => {
    const model = scriptedModel(() => Promise.reject(new SodaError("unavailable", "It said no.")));
    const { api, admin } = await appWith([], { model });
    const { threadId } = await api.turn({ dataset, messages: long, maxTokens: 0 });
    await expect(api.compact({ threadId })).rejects.toThrow("It said no.");
    expect((await admin.getPipeline()).failedCheckpoints).toHaveLength(1);
    await api.rewind({ threadId, toSequence: 1 });
    await api.compact({ threadId });
    expect((await admin.getPipeline()).failedCheckpoints).toEqual([]);
  });

  it("that was imported is found by its title, with the time of its last message", async () => {
    const { api } = await appWith([]);
    const messages = [said("Hello.", { createdAt: "2021-03-04T10:00:00Z" })];
    const titled = (key, title) => ({ key, metadata: { note: "\0", title }, messages });
    await api.importThreads({ dataset, threads: [titled("a", 'The "Café" plan'), titled("b", "Taxes")] });
    const { threads } = await api.listThreads({ dataset, q: 'pla "cafe' });
    const lastActivityAt = "2021-03-04T10:00:00.000Z";
    expect(threads).toMatchObject([{ key: "a", lastActivityAt }]);
    expect(await api.getThread({ threadId: threads[0].threadId })).toMatchObject({ lastActivityAt });
    expect((await api.listThreads({ dataset, q: "title" })).total).toBe(0);
  });
});

it("the pipeline names a refused key at the first try, however long the queue, until it is mended", async () => {
  let isRefused = true;
  const model = scriptedModel(() =>
    isRefused ? Promise.reject(modelDown("It refused the key.")) : { summary: "Talk.", keyLearnings: [], facts: [] },
  );
  const { api, admin, services } = await appWith([], { model });
  const threads = Array.from({ length: 30 }, (_, n) => ({ key: `t${n}`, messages: [said(`I keep ${n} bees.`)] }));
  await api.importThreads({ dataset, threads });
  await drainPipeline(services);
  expect((await admin.getPipeline()).errors).toMatchObject([{ error: "It refused the key.", isModelDown: true }]);
  isRefused = false;
  expect(await admin.retryDelayed()).toEqual({ retried: 1 });
  expect((await admin.getPipeline()).errors).toEqual([]);
});

it("the pipeline names an embedder's error until it embeds again", async () => {
  let isRefused = true;
  const embedder = scriptedEmbedder({
    vectorOf: () => (isRefused ? Promise.reject(modelDown("Bad key.")) : undefined),
  });
  const { admin, services, clock } = await appWith(songs(1), { embedder });
  await drainPipeline(services);
  expect((await admin.getPipeline()).embeddingError).toBe("Bad key.");
  isRefused = false;
  clock.advance(60_000);
  await drainPipeline(services);
  expect((await admin.getPipeline()).embeddingError).toBeNull();
});
