import { and, eq, isNotNull } from "drizzle-orm";
import { isSodaError, SodaError } from "@/contract/errors";
import type { ImportedThreads, ImportThreadsInput } from "@/contract/history";
import { ROOT_SCOPE } from "@/contract/scope";
import { resolveSettings } from "@/contract/settings/settings";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { schedules } from "@/db/schema/schedules";
import { type MessageRow, messages, threads } from "@/db/schema/threads";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findOrCreateDataset } from "@/memory/core/find-dataset";
import { noteThreadCreated } from "@/memory/episodes/schedule";
import { addFactsInChange } from "@/memory/facts/add-facts";
import type { FoundThread, ThreadRow } from "@/memory/log/find-thread";
import { bodyOf } from "@/memory/log/live-messages";
import {
  contentHashOf,
  findReceipts,
  namesById,
  namesOfFact,
  receiptFinder,
  storeReceipts,
} from "@/memory/log/receipts";
import { repliesToGone } from "@/memory/log/remembered-text";
import { indexPassages, passagesOf } from "@/memory/passages/index-passages";
import { markCheckpointDue } from "@/memory/working/checkpoints/job";
import { reachedTrigger } from "@/memory/working/prompt/budget";
import { appendInChange, numberRows, totalsWith } from "../threads/add-messages";

type Threads = ImportThreadsInput["threads"];
type Facts = ImportThreadsInput["facts"];

/** The messages of an import that were deleted or retired since an earlier one. */
async function removedAmong(change: Change, sent: Threads): Promise<Set<unknown>> {
  const named = sent.flatMap(({ key, messages }) =>
    messages.flatMap((message) =>
      message.id ? [{ message, key, ...namesById({ id: key, key }, message.id, contentHashOf(bodyOf(message))) }] : [],
    ),
  );
  const receiptOf = receiptFinder(await findReceipts(change, named));
  const retired = await change.tx
    .select({ key: threads.key, id: messages.clientId })
    .from(messages)
    .innerJoin(threads, eq(threads.id, messages.threadId))
    .where(
      and(
        eq(threads.datasetId, change.datasetId),
        isAnyOf(
          threads.key,
          sent.map(({ key }) => key),
        ),
        isNotNull(messages.retiredAt),
      ),
    );
  const isRetired = new Set(retired.map(({ key, id }) => `${key} ${id}`));
  return new Set(
    named
      .filter((names) => receiptOf(names) || isRetired.has(`${names.key} ${names.message.id}`))
      .map(({ message }) => message),
  );
}

/** A fact is imported once, so an edit, a retraction or a deletion outlasts the next import. */
async function receiveFacts(change: Change, facts: Facts): Promise<Facts> {
  const receiptOf = receiptFinder(await findReceipts(change, facts.map(namesOfFact)));
  const fresh = facts.filter((fact) => !receiptOf(namesOfFact(fact)));
  await storeReceipts(change, fresh.map(namesOfFact));
  return fresh;
}

type Sent = ImportThreadsInput["threads"][number];

/** A thread that is not stored yet, with its messages. */
interface Drafted {
  found: FoundThread;
  rows: MessageRow[];
}

function emptyThread(
  { datasetId, at }: Change,
  { key, scope = ROOT_SCOPE, tags = [], metadata = null }: Sent,
): ThreadRow {
  return {
    ...{ id: newId(), datasetId, key, scope, tags, metadata, settings: {}, createdAt: at, lastActivityAt: at },
    ...{
      lastSequence: 0,
      messageCount: 0,
      tailMessages: 0,
      promptTokens: 0,
      compactedSequence: 0,
      compactionVersion: 0,
      promptChangedSequence: 0,
      unquotedSequence: 0,
      deletedHumanSequence: 0,
      leftSequences: [],
      historyDigest: null,
    },
    ...{ autoCompactThreshold: null, modelContextWindow: null, compactedAt: null, compactionError: null },
  };
}

function draft({ at }: Change, empty: FoundThread, sent: Sent): Drafted {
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
  const quotable = drafts.flatMap(({ found, rows }) => passagesOf(change, found, rows));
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

/** Creates or appends to many threads, in one transaction. */
export async function importThreads(ctx: Context, input: ImportThreadsInput): Promise<ImportedThreads> {
  const dataset = await findOrCreateDataset(ctx, input.dataset);
  return changeDataset(ctx, dataset.id, async (change) => {
    const keys = input.threads.map(({ key }) => key);
    const stored = await change.tx
      .select()
      .from(threads)
      .where(and(eq(threads.datasetId, dataset.id), isAnyOf(threads.key, keys)));
    const byKey = new Map(stored.map((thread) => [thread.key, thread]));
    const removed = await removedAmong(change, input.threads);

    const drafts: Drafted[] = [];
    const imported: ImportedThreads["threads"] = [];
    for (const [index, given] of input.threads.entries()) {
      const orphans = repliesToGone(given.messages, removed);
      const kept = given.messages.filter((message) => !removed.has(message) && !orphans.has(message));
      const sent = { ...given, messages: kept };
      if (sent.messages.length === 0 && given.messages.length > 0) continue;
      const thread = byKey.get(sent.key) ?? emptyThread(change, sent);
      const before = { thread, dataset, settings: resolveSettings(ctx.access.settings, thread.settings) };
      try {
        const after = byKey.has(sent.key)
          ? await appendInChange(change, before, sent.messages)
          : draft(change, before, sent);
        if ("rows" in after) drafts.push(after);
        imported.push({
          threadId: thread.id,
          key: sent.key,
          stored: after.found.thread.lastSequence - thread.lastSequence,
        });
      } catch (error) {
        const places = sent.messages.map((message) => given.messages.indexOf(message));
        throw inThread(index, places, error);
      }
    }
    await storeDrafts(change, drafts);
    const facts = await receiveFacts(change, input.facts);
    if (facts.length > 0) await addFactsInChange(change, facts);
    // These conversations are over, so none waits to fall idle.
    if (!input.more) await noteThreadCreated(change);
    return { threads: imported, removedMessages: removed.size, storedFacts: facts.length };
  });
}
