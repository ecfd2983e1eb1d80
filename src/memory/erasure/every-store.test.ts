import { getTableName, sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { DAY_MS } from "@/contract/time";
import { rowsOf } from "@/db/database";
import { createRecallLog } from "@/memory/recall/log/create-recall-log";
import { tablesHolding } from "@/testing/facts-app";
import { DATASET, setUpPipelineApp } from "@/testing/pipeline-app";
import { pipelineScript } from "@/testing/pipeline-script";
import { scriptedModel } from "@/testing/scripted-models";
import { STORES } from "./apply-plan";

const newApp = setUpPipelineApp();
const storeTables = Object.values(STORES).flatMap(({ tables }) => tables.map(getTableName));

/** Tables that hold nothing which a user said. Any other belongs in `STORES`. */
const NO_USER_WORDS = [
  ...[
    "projects",
    "api_keys",
    "operators",
    "sessions",
    "password_tries",
    "allowed_domains",
    "audit_entries",
    "installation",
    "daily_passes",
    "forgotten_threads",
    "model_usage",
    "recall_times",
  ],
  ...["datasets", "removals", "restores", "shared_reads", "webhooks", "webhook_deliveries"],
  // An archive on its way in. No read sees it, it goes with its dataset, and it is dropped after a week.
  "restore_pieces",
];

/** Tables of `STORES` that hold only ids, offsets, digests or work under way, so the chat below leaves no word there. */
const BOOKKEEPING = ["receipts", "spans", "verdicts", "withheld", "schedules", "checkpoint_jobs", "threads"];

const user = (id, content) => ({ id, role: "user", content });
const assistant = (id, content) => ({ id, role: "assistant", content });
const lookUp = { id: "call", type: "function", function: { name: "look_up", arguments: '{"q":"lupus"}' } };
const CHAT = [
  user("m1", "I keep bees."),
  assistant("m2", "How many hives?"),
  user("m3", "I was diagnosed with lupus."),
  { id: "m4", role: "assistant", content: null, tool_calls: [lookUp] },
  { id: "m5", role: "tool", tool_call_id: "call", content: "Lupus is a disease." },
  assistant("m6", "I'm sorry about your lupus."),
  ...Array.from({ length: 12 }, (_, n) =>
    (n % 2 ? assistant : user)(`f${n}`, `Small talk, part ${n}, of some length.`),
  ),
];

const NOTE = { key: "health/lupus", text: "# Care\n\nKeep lupus patients out of the sun." };

const script = pipelineScript({
  "I keep bees.": { predicate: "keeps", object: "bees" },
  "I was diagnosed with lupus.": { predicate: "has diagnosis", object: "lupus", objectType: "TOPIC", oneValue: true },
});

async function chatAboutLupus({ withModel = true, settings = {} }) {
  // Every summary repeats all that the model was shown.
  const model = scriptedModel((call) => (call.purpose === "checkpoint" ? call.input : script(call)));
  const app = await newApp({ model, settings });
  const recallLog = createRecallLog(app.services);
  app.services.recallLog = recallLog;
  const threadId = await app.converse(CHAT, { key: "chat" });
  await app.api.recall({ dataset: DATASET, query: CHAT[2].content });
  await recallLog.flush();
  app.services.recallLog = undefined;
  if (!withModel) app.services.models.language = () => null;
  await app.api.compact({ threadId });
  const { messages } = await app.api.listMessages({ threadId, limit: 100 });
  const [{ factId }] = (await app.api.listFacts({ dataset: DATASET, q: "lupus" })).facts;
  const [{ episodeId }] = await app.episodes();
  return { ...app, dataset: DATASET, threadId, factId, episodeId, messageId: messages[2].messageId };
}

async function openThread({ api, dataset }) {
  return (await api.createThread({ dataset, key: "chat" })).threadId;
}
const sendHistory = ({ api, dataset }, messages, options = {}) =>
  api.turn({ dataset, key: "chat", history: true, messages, ...options });

/** Every way in which old words reach Soda, or are read again. */
const SENDING_AGAIN = {
  retry: async (chat) => chat.api.addMessages({ threadId: await openThread(chat), messages: CHAT }),
  history: (chat) => sendHistory(chat, [...CHAT, user("n1", "One more thing.")]),
  async branchSwitch(chat) {
    await sendHistory(chat, CHAT.slice(0, 1), { regenerate: true });
    await sendHistory(chat, [CHAT[0], assistant("n2", "Which kind?")]);
    await sendHistory(chat, [...CHAT, user("n3", "Back again.")]);
  },
  longerExport: ({ api, dataset }) =>
    api.importThreads({ dataset, threads: [{ key: "chat", messages: [...CHAT, user("n4", "And another.")] }] }),
  reextraction: async (chat) => chat.api.reextractThread({ threadId: await openThread(chat) }),
  async merge(chat) {
    await chat.api.mergeDataset({ dataset: chat.dataset, into: "signed_in" });
    chat.dataset = "signed_in";
  },
  async archive(chat) {
    let text = "";
    for await (const part of await chat.api.archiveDataset({ dataset: chat.dataset, asText: true })) text += part;
    await chat.api.forgetDataset({ dataset: chat.dataset });
    await chat.api.restoreArchive({ dataset: chat.dataset, text, last: true });
  },
  retryAfterRestore: (chat) => SENDING_AGAIN.retry(chat),
  historyAfterRestore: (chat) => sendHistory(chat, [...CHAT, user("n5", "Still here.")]),
};
const FROM_THE_APP = Object.keys(SENDING_AGAIN).filter((way) => !["reextraction", "merge", "archive"].includes(way));

const FACT_TABLES = ["entities", "facts", "tellings"];
const expire = ({ api, clock }, dryRun) => {
  clock.advance(3 * DAY_MS);
  return api.applyRetention({ dryRun });
};

/**
 * Every way of removing. `keeps` are the tables that its documentation lets keep the word, and `returnsBy` the ways of
 * sending that it documents as bringing the words back.
 */
const REMOVALS = {
  deleteFact: {
    remove: ({ api, dataset, factId }, dryRun) => api.deleteFact({ dataset, factId, dryRun }),
    counts: { facts: 1, messages: 0, sentences: 4 },
    keeps: ["messages"],
  },
  deleteFacts: {
    remove: ({ api, dataset }, dryRun) => api.deleteFacts({ dataset, filter: { q: "lupus" }, dryRun }),
    counts: { facts: 1, messages: 0, sentences: 4 },
    keeps: ["messages"],
  },
  withSources: {
    remove: ({ api, dataset, factId }, dryRun) => api.deleteFact({ dataset, factId, withSources: true, dryRun }),
    counts: { facts: 1, messages: 1, sentences: 3 },
    keeps: ["messages"],
  },
  deleteMessage: {
    remove: ({ api, threadId, messageId }, dryRun) => api.deleteMessage({ threadId, messageId, dryRun }),
    counts: { facts: 1, messages: 1, sentences: 3 },
    keeps: ["messages"],
  },
  "deleteMessage, with no model for checkpoints": {
    withModel: false,
    remove: ({ api, threadId, messageId }, dryRun) => api.deleteMessage({ threadId, messageId, dryRun }),
    keeps: ["messages"],
  },
  deleteThread: {
    remove: ({ api, threadId }, dryRun) => api.deleteThread({ threadId, dryRun }),
    counts: { threads: 1, episodes: 1, facts: 2, messages: CHAT.length },
    keeps: [],
    losesBees: true,
  },
  deleteEpisode: {
    remove: ({ api, episodeId }, dryRun) => api.deleteEpisode({ episodeId, dryRun }),
    counts: { episodes: 1, facts: 0, messages: 0 },
    keeps: ["checkpoints", ...FACT_TABLES, "messages", "passages", "recalls"],
  },
  rewind: {
    remove: ({ api, threadId }, dryRun) => api.rewind({ threadId, toSequence: 2, dryRun }),
    counts: { facts: 1, messages: CHAT.length - 2 },
    keeps: [...FACT_TABLES, "messages", "recalls"],
    returnsBy: FROM_THE_APP.filter((way) => way !== "longerExport"),
  },
  forgetDataset: {
    remove: ({ api, dataset }, dryRun) => api.forgetDataset({ dataset, dryRun }),
    counts: { threads: 1, episodes: 1, facts: 2, messages: CHAT.length },
    keeps: [],
    losesBees: true,
    returnsBy: FROM_THE_APP,
  },
  messageDays: {
    settings: { retention: { messageDays: 1 } },
    remove: expire,
    keeps: [...FACT_TABLES, "episodes", "recalls"],
    returnsBy: FROM_THE_APP,
  },
  supersededFactDays: {
    settings: { retention: { supersededFactDays: 1 } },
    before: ({ api, dataset }) =>
      api.addFacts({ dataset, facts: [{ predicate: "has diagnosis", object: "gout", exclusive: true }] }),
    remove: expire,
    keeps: ["messages"],
  },
  idleDatasetDays: {
    settings: { retention: { idleDatasetDays: 1 } },
    remove: expire,
    keeps: [],
    losesBees: true,
    returnsBy: FROM_THE_APP,
  },
};

test("every table is a store that erasure reaches and this test fills, or is known to hold no user's words", async () => {
  const { api, services } = await chatAboutLupus({});
  const { db } = services;
  await api.putNote({ dataset: DATASET, ...NOTE });
  const all = await rowsOf(db, sql`select tablename::text as name from pg_tables where schemaname = 'public'`);
  expect(all.map(({ name }) => name).sort()).toEqual([...storeTables, ...NO_USER_WORDS].sort());
  expect([...(await tablesHolding(db, "lupus")), ...BOOKKEEPING].sort()).toEqual(storeTables.toSorted());
});

test.each(Object.entries(REMOVALS))("%s reaches every store, and nothing sent again undoes it", async (_, removal) => {
  const { remove, before, counts, keeps, returnsBy = [], losesBees } = removal;
  const chat = await chatAboutLupus(removal);
  const holding = () => tablesHolding(chat.services.db, "lupus");
  const strays = async () => (await holding()).filter((table) => !keeps.includes(table));
  await before?.(chat);

  const untouched = await holding();
  const planned = await remove(chat, true);
  expect(await holding()).toEqual(untouched);
  const done = await remove(chat, false);
  if (done.erased) expect(done.erased).toEqual({ ...planned.erased, dryRun: false });
  else expect(done).toEqual(planned);
  if (counts) expect(done.erased.counts).toMatchObject(counts);
  expect(await strays(), "at once").toEqual([]);

  for (const [way, sendAgain] of [["rebuilding", () => {}], ...Object.entries(SENDING_AGAIN)]) {
    if (returnsBy.includes(way)) continue;
    await sendAgain(chat);
    const threadId = await openThread(chat);
    await chat.api.endThread({ threadId });
    await chat.drain();
    await chat.api.compact({ threadId });
    expect(await strays(), way).toEqual([]);
    const { context } = await chat.api.recall({ dataset: chat.dataset, query: "Do I keep bees? What about lupus?" });
    expect(context.includes("bees"), way).toBe(!losesBees);
    if (!keeps.includes("facts")) expect(context, way).not.toMatch(/lupus/i);
  }
});

test.each([
  ["deleteNote", ({ api }, dryRun) => api.deleteNote({ dataset: "handbook", key: NOTE.key, dryRun })],
  ["forgetDataset", ({ api }, dryRun) => api.forgetDataset({ dataset: "handbook", dryRun })],
  ["idleDatasetDays", expire],
])("%s takes every version of a shared note from every store, and from those who read it", async (_, remove) => {
  const app = await newApp({ settings: { retention: { idleDatasetDays: 1 } } });
  const { api, services } = app;
  const recallLog = createRecallLog(services);
  services.recallLog = recallLog;
  await api.putNote({ dataset: DATASET, text: "Likes the sun." });
  await api.putNote({ dataset: "handbook", ...NOTE, metadata: { about: "lupus" } });
  const asOf = app.clock.now().toISOString();
  await api.putNote({ dataset: "handbook", key: NOTE.key, text: "Lupus flares in the sun." });
  async function isRecalled() {
    const request = { dataset: DATASET, shared: ["handbook"], query: "sun", include: ["raw", "trace"] };
    const answers = [await api.recall(request), await api.recall({ ...request, asOf })];
    await recallLog.flush();
    return answers.map((answer) => /lupus/i.test(JSON.stringify(answer)));
  }

  expect(await isRecalled()).toEqual([true, true]);
  const planned = await remove(app, true);
  expect(await tablesHolding(services.db, "lupus")).toEqual(["note_passages", "note_versions", "notes"]);
  const done = await remove(app, false);
  if (done.erased) {
    expect(done.erased).toEqual({ ...planned.erased, dryRun: false });
    expect(done.erased).toMatchObject({ counts: { notes: 1 }, notes: [{ key: NOTE.key, versions: 2 }] });
  }
  expect(await tablesHolding(services.db, "lupus")).toEqual([]);
  expect(await isRecalled()).toEqual([false, false]);
});

test.each(["deleteFact", "withSources", "deleteMessage"])("a reply that comes after %s is withheld", async (way) => {
  const app = await newApp({ model: scriptedModel(script) });
  const threadId = await app.converse([CHAT[2]]);
  const [{ messageId }] = (await app.api.listMessages({ threadId })).messages;
  const [{ factId }] = (await app.api.listFacts({ dataset: DATASET })).facts;
  await REMOVALS[way].remove({ ...app, dataset: DATASET, threadId, messageId, factId }, false);

  for (const message of [...CHAT.slice(3, 6), ...CHAT.slice(0, 2)]) await app.api.addMessage({ threadId, ...message });
  await app.api.endThread({ threadId });
  await app.drain();
  expect(await tablesHolding(app.services.db, "lupus")).toEqual(["messages"]);
  expect(await tablesHolding(app.services.db, "hives")).toEqual(["episodes", "messages", "passages"]);
});

test.each(["retry", "longerExport"])(
  "a %s that adds a reply to a deleted thread's message leaks nothing",
  async (way) => {
    const app = await newApp({ model: scriptedModel(script) });
    await app.api.deleteThread({ threadId: await app.chat(CHAT.slice(0, 3), { key: "chat" }) });
    await SENDING_AGAIN[way]({ ...app, dataset: DATASET });
    expect(await tablesHolding(app.services.db, "lupus")).toEqual(way === "retry" ? ["messages"] : []);
  },
);

test("a tab that still shows a deleted thread can edit what it sent since", async () => {
  const chat = { ...(await newApp()), dataset: DATASET };
  await chat.api.deleteThread({ threadId: await chat.chat(CHAT.slice(0, 2), { key: "chat" }) });
  await sendHistory(chat, [...CHAT.slice(0, 2), user("n1", "I row.")]);
  const { prepared } = await sendHistory(chat, [...CHAT.slice(0, 2), user("n1", "I sail.")]);
  expect(prepared.messages).toEqual([{ role: "user", content: "I sail." }]);
});
