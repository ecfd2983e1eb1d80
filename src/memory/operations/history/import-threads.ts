import { and, eq, or, sql } from "drizzle-orm";
import { isSodaError, SodaError } from "@/contract/errors";
import type { ImportedThreads, ImportThreadsInput } from "@/contract/history";
import { resolveSettings } from "@/contract/settings/settings";
import { insertMany, isAnyOf } from "@/db/many";
import { schedules } from "@/db/schema/schedules";
import { type MessageRow, messages, threads } from "@/db/schema/threads";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findOrCreateDataset } from "@/memory/core/find-dataset";
import { noteThreadCreated } from "@/memory/episodes/schedule";
import { retireMessages } from "@/memory/erasure/remove-messages";
import { addFactsInChange } from "@/memory/facts/add-facts";
import type { FoundThread, ThreadRow } from "@/memory/log/find-thread";
import { findReceipts, namesOfFact, type Receipt, receiptFinder, storeReceipts } from "@/memory/log/receipts";
import { indexPassages, passagesOf } from "@/memory/passages/index-passages";
import { markCheckpointDue } from "@/memory/working/checkpoints/job";
import { reachedTrigger } from "@/memory/working/prompt/budget";
import { appendInChange, numberRows, totalsWith } from "../threads/add-messages";
import { emptyThread } from "../threads/create-thread";
import { leaveMessages } from "./branches";
import { type Comparison, compareImport, receiptNamesOf, type SentThread } from "./compare-import";

type Facts = ImportThreadsInput["facts"];

/** A fact is imported once, so an edit, a retraction or a deletion outlasts the next import. */
async function receiveFacts(change: Change, facts: Facts): Promise<Facts> {
  const receiptOf = receiptFinder(await findReceipts(change, facts.map(namesOfFact)));
  const fresh = facts.filter((fact) => !receiptOf(namesOfFact(fact)));
  await storeReceipts(change, fresh.map(namesOfFact));
  return fresh;
}

/** A thread that is not stored yet, with its messages. */
interface Drafted {
  found: FoundThread;
  rows: MessageRow[];
}

function draft({ at }: Change, empty: FoundThread, sent: SentThread): Drafted {
  const rows = [...new Set(numberRows(empty, sent.messages, at, { known: new Map() }))];
  return { found: { ...empty, thread: { ...empty.thread, ...totalsWith(empty.thread, rows, at) } }, rows };
}

/** One statement a table, however many threads: past conversations arrive by the thousand, and most are short. */
async function storeDrafts(change: Change, drafts: Drafted[]): Promise<void> {
  const { tx, datasetId, at } = change;
  const waiting = drafts.map(({ found, rows }) => {
    const count = rows.filter(({ memory }) => memory !== "none").length;
    return { threadId: found.thread.id, datasetId, waiting: count, idleSince: at };
  });
  const quotable = drafts.flatMap(({ found, rows }) => [...passagesOf(change, found, rows)]);
  await insertMany(
    tx,
    threads,
    drafts.map(({ found }) => found.thread),
  );
  await insertMany(
    tx,
    messages,
    drafts.flatMap(({ rows }) => rows),
  );
  await insertMany(tx, schedules, waiting);
  await indexPassages(change, quotable);
  for (const { found } of drafts) {
    if (reachedTrigger(found, found.thread)) await markCheckpointDue(change, found.thread.id);
  }
}

/** Says which thread and message of the request a refusal is about. `places` has the index of each message kept. */
function inThread(index: number, places: number[], error: unknown): unknown {
  if (!isSodaError(error)) return error;
  const issues = error.details.issues?.map(({ path: [list = "messages", place, ...rest], message }) => ({
    path: ["threads", index, list, places[Number(place)] ?? 0, ...rest],
    message,
  }));
  return new SodaError(error.code, error.message, { issues });
}

/** The threads that an import may go to, and the receipts under its keys, each read once for the whole request. */
interface Known {
  byKey: Map<string | null, ThreadRow>;
  receipts: Map<SentThread, (Receipt | undefined)[]>;
}

async function loadKnown(change: Change, sent: SentThread[]): Promise<Known> {
  const keys = sent.flatMap(({ key, file }) => [key, ...(file?.otherKeys ?? [])]);
  const repeating = sent.filter(({ file }) => file?.keyMayRepeat).map(({ key }) => `${key} (`);
  const isNumbered = sql`substring(${threads.key} from '^.* \\(') = any(${sql.param(repeating)}::text[])`;
  const mayBeIt = or(isAnyOf(threads.key, keys), repeating.length > 0 ? isNumbered : undefined);
  const stored = await change.tx
    .select()
    .from(threads)
    .where(and(eq(threads.datasetId, change.datasetId), mayBeIt));
  const named = sent.map((thread) => ({ thread, names: receiptNamesOf(thread, thread.key) }));
  const all = named.flatMap(({ names }) => names.filter((name) => name !== null));
  const receiptOf = receiptFinder(await findReceipts(change, all));
  return {
    byKey: new Map(stored.map((thread) => [thread.key, thread])),
    receipts: new Map(named.map(({ thread, names }) => [thread, names.map((name) => receiptOf(name))])),
  };
}

/** Picks the thread that is this conversation, or else the first key that is free. */
async function findTarget(change: Change, sent: SentThread, known: Known): Promise<Comparison & { key: string }> {
  async function under(key: string): Promise<Comparison & { key: string }> {
    const names = key === sent.key ? [] : receiptNamesOf(sent, key);
    const found = await findReceipts(
      change,
      names.filter((name) => name !== null),
    );
    const receipts = key === sent.key ? (known.receipts.get(sent) ?? []) : names.map(receiptFinder(found));
    return { key, ...(await compareImport(change, known.byKey.get(key), sent, receipts)) };
  }
  const { keyMayRepeat, otherKeys = [] } = sent.file ?? {};
  const own = await under(sent.key);
  const isTaken = known.byKey.has(sent.key);
  if (own.isSame || (isTaken && !keyMayRepeat)) return own;
  for (const key of otherKeys.filter((other) => known.byKey.has(other))) {
    const other = await under(key);
    if (other.isExtension) return other;
  }
  for (let number = 2; keyMayRepeat; number++) {
    const key = `${sent.key} (${number})`;
    if (!known.byKey.has(key) && !isTaken) break;
    if (!known.byKey.has(key) && ![...known.receipts.keys()].some((other) => other.key === key)) return under(key);
    const numbered = await under(key);
    if (numbered.isSame) return numbered;
  }
  return own;
}

/** Creates or appends to many threads, in one transaction. */
export async function importThreads(ctx: Context, input: ImportThreadsInput): Promise<ImportedThreads> {
  const dataset = await findOrCreateDataset(ctx, input.dataset);
  return changeDataset(ctx, dataset.id, async (change) => {
    const known = await loadKnown(change, input.threads);
    const drafts: Drafted[] = [];
    const imported: ImportedThreads["threads"] = [];
    let removedMessages = 0;
    let differingMessages = 0;
    for (const [index, given] of input.threads.entries()) {
      const { key, fresh, removed, differing, retired, left } = await findTarget(change, given, known);
      removedMessages += removed;
      differingMessages += differing;
      if (removed > 0 && removed === given.messages.length) continue;
      const sent = { ...given, key, messages: fresh };
      const thread = known.byKey.get(key) ?? emptyThread(change, sent);
      const before = { thread, dataset, settings: resolveSettings(ctx.access.settings, thread.settings) };
      if (retired.length > 0) await retireMessages(change, thread.id, isAnyOf(messages.id, retired));
      if (left.length > 0) await leaveMessages(change, thread.id, isAnyOf(messages.id, left));
      try {
        const after = known.byKey.has(key) ? await appendInChange(change, before, fresh) : draft(change, before, sent);
        if ("rows" in after) drafts.push(after);
        const stored = after.found.thread.lastSequence - thread.lastSequence;
        imported.push({ threadId: thread.id, key: given.key, storedKey: key, stored });
      } catch (error) {
        const places = fresh.map((message) => given.messages.indexOf(message));
        throw inThread(index, places, error);
      }
    }
    await storeDrafts(change, drafts);
    const facts = await receiveFacts(change, input.facts);
    if (facts.length > 0) await addFactsInChange(change, facts);
    // These conversations are over, so none waits to fall idle.
    if (!input.more) await noteThreadCreated(change);
    return { threads: imported, removedMessages, differingMessages, storedFacts: facts.length };
  });
}
