import { sendArchive } from "@/client/send-archive";
import type { Input } from "./interfaces";
import { FAILING_LINE, newFacts, newLine, newMessages, newName, newPage, newQuery, several } from "./invent";
import { calling, MAIN, type Operation, SEARCH, WHOLE } from "./operation";
import { DATASET as dataset, type Site, UNIT } from "./site";

const BATCH = { ...WHOLE, variant: "10 or 1,000 at once" };

const inDataset = (): Input => ({ dataset });
const inThread = ({ threadId }: Site): Input => ({ threadId });

export async function firstOf(site: Site, procedure: string, list: string, input: Input): Promise<Input> {
  return (await site.trpc(procedure, { ...input, limit: 1 }))[list][0];
}

export async function addedFact(site: Site, fields: Input = {}): Promise<Input> {
  const { facts } = await site.trpc("addFacts", { dataset, facts: [{ ...newFacts(1)[0], ...fields }] });
  return { dataset, factId: facts[0].factId };
}

/** With the one message that states it. Chance mentions would have their episodes summarised again during the next call. */
async function statedFact(site: Site): Promise<Input> {
  const object = newName("Zorbik");
  const { messageId } = await site.trpc("addMessage", {
    ...inThread(site),
    role: "user",
    content: `I own a ${object}.`,
  });
  return addedFact(site, { predicate: "owns", object, sources: [{ messageId }] });
}

async function supersededFact(site: Site): Promise<Input> {
  const home = { subject: newName("Person"), predicate: "lives in", exclusive: true };
  const old = await addedFact(site, home);
  await addedFact(site, home);
  return old;
}

async function anEntity(site: Site): Promise<Input> {
  return { dataset, name: (await firstOf(site, "browseEntities", "entities", { dataset, type: "THING" })).name };
}

async function newEntityId(site: Site): Promise<unknown> {
  const q = `${newName("thing")}x`;
  await addedFact(site, { object: q });
  return (await firstOf(site, "browseEntities", "entities", { dataset, q })).entityId;
}

async function newThread(site: Site, { extracted = false } = {}): Promise<Input> {
  const { threadId } = await site.trpc("createThread", { dataset });
  await site.trpc("addMessages", { threadId, messages: newMessages(UNIT.threadMessages) });
  if (extracted) await site.trpc("endThread", { threadId, wait: true });
  return { threadId };
}

async function anEpisode(site: Site, where: Input = {}): Promise<Input> {
  return { episodeId: (await firstOf(site, "listEpisodes", "episodes", { dataset, ...where })).episodeId };
}

async function failedEpisode(site: Site): Promise<Input> {
  const { threadId } = await site.trpc("createThread", { dataset, settings: { episodic: { maxRetries: 0 } } });
  await site.trpc("addMessage", { threadId, role: "user", content: FAILING_LINE });
  await site.trpc("endThread", { threadId, wait: true });
  return anEpisode(site, { threadId, status: "failed" });
}

async function lastMessage({ trpc, threadId }: Site): Promise<Input> {
  return trpc("addMessage", { threadId, role: "user", content: newLine() });
}

async function aNote(site: Site): Promise<Input> {
  return { dataset, key: (await firstOf(site, "listNotes", "notes", { dataset })).key };
}

async function addedNote(site: Site): Promise<Input> {
  const { key } = await site.trpc("putNote", { dataset, text: newPage() });
  return { dataset, key };
}

/** A chat of one's own for each call, as the middleware sends it: the whole history, with one new message. */
async function nextTurn({ trpc }: Site): Promise<Input> {
  const { threadId } = await trpc("createThread", { dataset });
  const messages = newMessages(UNIT.threadMessages + 1);
  await trpc("addMessages", { threadId, messages: messages.slice(0, -1) });
  return { threadId, messages };
}

async function startedTurn(site: Site): Promise<Input> {
  const { threadId, position } = await site.trpc("startTurn", await nextTurn(site));
  return { threadId, position, messages: [{ role: "assistant", content: newLine() }] };
}

const reads: Operation[] = [
  calling("health"),
  calling("recall", () => ({ dataset, query: newQuery() }), { ...MAIN, ...SEARCH, tool: "recall" }),
  calling("getProfile", inDataset, SEARCH),
  calling("searchEpisodes", () => ({ dataset, q: newQuery() }), SEARCH),
  calling("getThread", inThread),
  calling("getThreadStats", inThread),
  calling("listMessages", inThread),
  calling("prepare", (site) => ({ ...inThread(site), modelContextWindow: 4000 }), MAIN),
  calling("searchThread", (site) => ({ ...inThread(site), q: "said nowhere" }), WHOLE),
  calling("readReference", async (site) => {
    const { hits } = await site.trpc("searchThread", { ...inThread(site), q: "a" });
    return { ...inThread(site), ref: hits[0].ref };
  }),
  calling("exportThread", inThread, WHOLE),
  calling("listThreads", () => ({ dataset, limit: 3 })),
  calling("listDatasets", () => ({ limit: 5 })),
  calling("listEpisodes", () => ({ dataset, limit: 3 })),
  calling("getEpisode", anEpisode),
  calling("listFacts", inDataset, MAIN),
  calling("listFacts", () => ({ dataset, q: "said nowhere" }), { ...SEARCH, variant: "by words" }),
  calling("getFactHistory", async (site) => ({
    dataset,
    factId: (await firstOf(site, "listFacts", "facts", { dataset })).factId,
  })),
  calling("getNote", aNote, { ...MAIN, tool: "read_note" }),
  calling("getNoteById", async (site) => ({ noteId: (await aNote(site)).key })),
  calling("listNoteVersions", aNote),
  calling("listNotes", () => ({ dataset, limit: 5 })),
  calling("listNotes", () => ({ dataset, q: "said nowhere" }), { ...SEARCH, variant: "by words", tool: "list_notes" }),
  calling("listEntities", inDataset, WHOLE),
  calling("browseEntities", () => ({ dataset, limit: 20 })),
  calling("listEntityFacts", anEntity),
  calling("getNeighbourhood", anEntity),
  calling("getEmbeddingProgress", inDataset, SEARCH),
  calling("previewRetention", () => ({ messageDays: 30, supersededFactDays: 30, idleDatasetDays: 30 }), SEARCH),
  calling("getDatasetUsage", inDataset, SEARCH),
  calling("listUsage", () => ({}), SEARCH),
  calling("exportDataset", inDataset, WHOLE),
  calling("archiveDataset", () => ({ dataset, asText: true }), { ...MAIN, ...WHOLE }),
];

/** Each round of these three leaves what one round of the next needs. */
const wholeCopies: Operation[] = [
  {
    ...MAIN,
    ...WHOLE,
    procedure: "restoreArchive",
    async ready(site) {
      const text = await site.trpc("archiveDataset", { dataset, asText: true });
      const copy = newName("copy");
      site.copies.push(copy);
      return (call, name) => sendArchive(text, (piece) => call(name, { ...piece, dataset: copy }));
    },
  },
  calling(
    "mergeDataset",
    async ({ trpc, copies }) => {
      const into = newName("copy");
      await trpc("addFacts", { dataset: into, facts: newFacts(10) });
      copies.push(into);
      return { dataset: copies.shift(), into };
    },
    WHOLE,
  ),
  calling("forgetDataset", ({ copies }) => ({ dataset: copies.shift() }), { ...MAIN, ...WHOLE }),
];

const writes: Operation[] = [
  calling("updateThread", (site) => ({ ...inThread(site), metadata: { note: newName("note") } })),
  calling("addMessage", (site) => ({ ...inThread(site), role: "user", content: newLine() }), MAIN),
  calling("turn", (site) => ({ ...inThread(site), messages: newMessages(1), modelContextWindow: 4000 }), {
    ...MAIN,
    ...SEARCH,
  }),
  calling("startTurn", nextTurn, SEARCH),
  calling("finishTurn", startedTurn),
  calling("putNote", () => ({ dataset, text: newPage() }), { ...MAIN, tool: "save_note" }),
  calling("deleteNote", addedNote),
  calling("compact", async (site) => {
    await site.trpc("addMessages", { ...inThread(site), messages: newMessages(UNIT.threadMessages) });
    return inThread(site);
  }),
  calling("deleteMessage", async (site) => ({ ...inThread(site), messageId: (await lastMessage(site)).messageId })),
  calling("rewind", async (site) => ({
    ...inThread(site),
    toSequence: Number((await lastMessage(site)).sequenceNumber) - 1,
  })),
  calling("createThread", inDataset),
  calling("addFacts", () => ({ dataset, facts: [{ predicate: "likes", object: newName("item") }] }), {
    ...MAIN,
    ...SEARCH,
    tool: "remember",
  }),
  calling("editFact", async (site) => ({ ...(await addedFact(site)), object: newName("item") })),
  calling("pinFact", async (site) => ({ ...(await addedFact(site)), pinned: false })),
  calling("retractFact", addedFact),
  calling("restoreFact", supersededFact),
  calling("mergeEntities", async (site) => ({
    dataset,
    entityId: await newEntityId(site),
    intoEntityId: await newEntityId(site),
  })),
  calling("deleteFact", statedFact, { ...MAIN, ...SEARCH }),
  calling("deleteFacts", async (site) => ({ dataset, factIds: [(await statedFact(site)).factId] }), {
    ...SEARCH,
    tool: "forget",
  }),
  calling("endThread", async (site) => ({ ...(await newThread(site)), wait: true }), { ...SEARCH, variant: "waiting" }),
  calling("reextractThread", (site) => newThread(site, { extracted: true })),
  calling("deleteEpisode", async (site) => anEpisode(site, await newThread(site, { extracted: true }))),
  calling("clearThread", (site) => newThread(site, { extracted: true })),
  calling("deleteThread", (site) => newThread(site, { extracted: true })),
  calling("retryEpisode", failedEpisode),
  calling("applyRetention"),
];

/** Batches go into a dataset of their own, so that the main one keeps its size. Forgetting it drops their background work. */
async function emptyDataset({ trpc }: Site): Promise<Input> {
  await trpc("forgetDataset", { dataset: "batch" });
  return { dataset: "batch" };
}

const batchWrites: Operation[] = [
  calling(
    "addMessages",
    async (site) => ({
      threadId: (await site.trpc("createThread", await emptyDataset(site))).threadId,
      messages: newMessages(10 * site.scale),
    }),
    BATCH,
  ),
  calling("addFacts", async (site) => ({ ...(await emptyDataset(site)), facts: newFacts(10 * site.scale) }), BATCH),
  calling(
    "importThreads",
    async (site) => ({
      ...(await emptyDataset(site)),
      threads: several(site.scale, () => ({ key: newName("chat"), messages: newMessages(10) })),
      more: true,
    }),
    BATCH,
  ),
];

export const memoryReads: Operation[] = [...reads, ...wholeCopies];
export const memoryWrites: Operation[] = [...writes, ...batchWrites];
