import { isDeepStrictEqual } from "node:util";
import { and, desc, eq, sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { AddedMessage, AddMessagesInput, NewMessage } from "@/contract/messages/message";
import { type MessageBody, roleOf } from "@/contract/messages/pieces";
import { formatTime } from "@/contract/time";
import type { Queryable } from "@/db/database";
import { insertMany, isAnyOf } from "@/db/many";
import { withheld } from "@/db/schema/facts";
import { receipts } from "@/db/schema/receipts";
import { type MessageRow, messages, threads } from "@/db/schema/threads";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { noteMessages } from "@/memory/episodes/schedule";
import { findNewEchoes } from "@/memory/erasure/echoes";
import { messageIdsOf } from "@/memory/erasure/plan";
import { currentThread, type FoundThread, findThread, type ThreadRow } from "@/memory/log/find-thread";
import { bodyOf, liveMessages } from "@/memory/log/live-messages";
import { contentHashOf, findReceipts, hasAnyName, namesById, type Receipt, receiptFinder } from "@/memory/log/receipts";
import { isErasedUpTo, loadWithheld, openingReplies, repliesToGone, WHOLE_MESSAGE } from "@/memory/log/remembered-text";
import { indexPassages, passagesOf, rewritePassages } from "@/memory/passages/index-passages";
import { markCheckpointDue } from "@/memory/working/checkpoints/job";
import { reachedTrigger } from "@/memory/working/prompt/budget";
import { dependsOnToolName, messageShower } from "@/memory/working/prompt/show-message";
import { messageRow } from "./message-row";

export interface Appended {
  /** The thread and its dataset's version, after the write. */
  found: FoundThread;
  /** One for each message given, whether it was new or a repeat. */
  messages: AddedMessage[];
}

/** The rows that these messages' ids have in the conversation and out of it, and the receipts of those that were deleted. */
async function findRepeats(
  change: Change,
  thread: ThreadRow,
  sent: NewMessage[],
): Promise<{ known: Earlier["known"]; deleted: Map<NewMessage, Receipt>; retired: MessageRow[] }> {
  const { tx, datasetId } = change;
  const named = sent.flatMap((message) =>
    message.id
      ? [
          {
            message,
            id: message.id,
            ...namesById(thread, { id: message.id, contentHash: contentHashOf(bodyOf(message)) }),
          },
        ]
      : [],
  );
  const ids = named.map(({ id }) => id);
  const hasId = and(eq(messages.threadId, thread.id), isAnyOf(messages.clientId, ids));
  // Nearly all are new, and one query says so.
  const anyRow = tx.select({ id: messages.id }).from(messages).where(hasId);
  const anyReceipt = tx.select({ id: receipts.id }).from(receipts).where(hasAnyName(datasetId, named));
  if (ids.length === 0 || (await anyRow.unionAll(anyReceipt).limit(1)).length === 0) {
    return { known: new Map(), deleted: new Map(), retired: [] };
  }
  const rows = await tx.select().from(messages).where(hasId);
  const stillStored = new Set(rows.map(({ clientId }) => clientId));
  const receiptOf = receiptFinder(await findReceipts(change, named));
  const deleted = named.flatMap(({ message, id, ...names }): [NewMessage, Receipt][] => {
    const receipt = receiptOf(names);
    return receipt && (receipt.digest === names.digest || !stillStored.has(id)) ? [[message, receipt]] : [];
  });
  const live = rows.filter(({ retiredAt, leftAt }) => !retiredAt && !leftAt);
  const retired = rows.filter(({ retiredAt, leftAt }) => retiredAt || leftAt);
  return { known: new Map(live.map((row) => [row.clientId, row])), deleted: new Map(deleted), retired };
}

async function lastReply(db: Queryable, threadId: string): Promise<MessageBody> {
  const [reply] = await db
    .select({ body: messages.body })
    .from(messages)
    .where(liveMessages(threadId, eq(messages.role, "assistant")))
    .orderBy(desc(messages.sequence))
    .limit(1);
  return reply?.body ?? {};
}

/** Compared as they would be stored, whatever the order of their keys. */
export function isSameBody(stored: MessageBody, sent: MessageBody): boolean {
  const asStored = (body: MessageBody): unknown => JSON.parse(JSON.stringify({ ...body, id: undefined }));
  return isDeepStrictEqual(asStored(stored), asStored(sent));
}

/** What new messages need of those that the thread already has. */
interface Earlier {
  known: Map<unknown, MessageRow>;
  reply?: MessageBody;
  /** Those that are not to be stored. */
  deleted?: Map<NewMessage, unknown>;
}

/** A row for each message but the deleted: the one that its id already has, or a new one, numbered after the last. */
export function numberRows(found: FoundThread, sent: NewMessage[], at: Date, earlier: Earlier): MessageRow[] {
  const { known, reply, deleted } = earlier;
  const show = messageShower(found.settings.compaction);
  if (reply) show(0, reply);
  let sequence = found.thread.lastSequence;
  return sent.flatMap((message, index) => {
    if (deleted?.has(message)) return [];
    const body = bodyOf(message);
    const row = known.get(message.id);
    if (row && isSameBody(row.body, body)) return row;
    if (row) {
      const issue = { path: ["messages", index, "id"], message: `Message ${row.sequence} has this id.` };
      const cause = `Message ${row.sequence} has the same id and other content. Give a new message a new id.`;
      throw new SodaError("conflict", cause, { issues: [issue] });
    }
    const added = messageRow(found, message, show(++sequence, body), at);
    if (message.id) known.set(message.id, added);
    return added;
  });
}

type Totals = Pick<ThreadRow, "lastSequence" | "messageCount" | "tailMessages" | "promptTokens" | "lastActivityAt">;

export function totalsWith(before: ThreadRow, rows: MessageRow[], at: Date): Totals {
  return {
    lastSequence: before.lastSequence + rows.length,
    messageCount: before.messageCount + rows.length,
    tailMessages: before.tailMessages + rows.filter((row) => row.role !== "system").length,
    promptTokens: rows.reduce((total, row) => total + row.shownTokens, before.promptTokens),
    lastActivityAt: at,
  };
}

/** Gives the thread as it now is, and the new messages that memory may see whole, or in part. `orphans` reply to deleted ones. */
async function storeRows(
  { tx, at }: Change,
  before: ThreadRow,
  rows: MessageRow[],
  { orphans, deletedTexts }: { orphans: MessageRow[]; deletedTexts: string[] },
): Promise<{ thread: ThreadRow; remembered: MessageRow[]; echoing: string[] }> {
  const totals = totalsWith(before, rows, at);
  const replies = openingReplies(rows);
  const isErased = replies[0] ? isErasedUpTo(replies[0].follows ?? before.lastSequence) : sql`false`;
  const [, [asked], echoes] = await Promise.all([
    insertMany(tx, messages, rows),
    tx.update(threads).set(totals).where(eq(threads.id, before.id)).returning({ isErased }),
    findNewEchoes(tx, rows, deletedTexts),
  ]);
  const late = [...new Set([...orphans, ...(asked?.isErased ? replies : [])])];
  await insertMany(tx, withheld, [...echoes, ...late.map(({ id }) => ({ messageId: id, ...WHOLE_MESSAGE }))]);
  const echoing = messageIdsOf(echoes);
  const remembered = rows.filter((row) => !late.includes(row) && !echoing.includes(row.id));
  return { thread: { ...before, ...totals }, remembered, echoing };
}

function toAdded(row: MessageRow, compacted: boolean): AddedMessage {
  return {
    messageId: row.id,
    threadId: row.threadId,
    sequenceNumber: row.sequence,
    role: row.role,
    createdAt: formatTime(row.createdAt, row.utcOffset),
    compacted,
  };
}

/** A copy keeps the withheld words of its original. */
export async function withholdAgain(change: Change, copies: { original: string; copy: string }[]): Promise<void> {
  const originalIds = copies.map(({ original }) => original);
  const hidden = await loadWithheld(change.tx, originalIds);
  const rows = copies.flatMap(({ original, copy }) =>
    (hidden.get(original) ?? []).map(({ start, end }) => ({ messageId: copy, start, end })),
  );
  await insertMany(change.tx, withheld, rows, { skipConflicts: true });
  await rewritePassages(change, [...new Set(rows.map(({ messageId }) => messageId))]);
}

/**
 * Appends within a change that the caller holds. With `follows`, the messages start a branch after that one.
 * `deletedTexts` are those of deleted messages that the app's history still holds.
 */
export async function appendInChange(
  change: Change,
  target: FoundThread,
  sent: NewMessage[],
  follows?: number,
  deletedTexts: string[] = [],
): Promise<Appended> {
  const dataset = { ...target.dataset, version: change.version };
  const before = { ...target, dataset, thread: await currentThread(change, target.thread.id) };
  const { id: threadId, lastSequence } = before.thread;
  const { known, deleted, retired } = await findRepeats(change, before.thread, sent);
  const needsReply = sent.some((message) => dependsOnToolName(message, before.settings.compaction));
  const reply = needsReply ? await lastReply(change.tx, threadId) : undefined;
  const rows = numberRows(before, sent, change.at, { known, reply, deleted });
  const added = [...new Set(rows)].filter((row) => row.sequence > lastSequence);

  function answers(fellDue: boolean): AddedMessage[] {
    const stored = rows.map((row) => toAdded(row, fellDue && row === added.at(-1))).reverse();
    return sent.map((message) => {
      const receipt = deleted.get(message);
      if (!receipt) return stored.pop() as AddedMessage;
      const gone = { messageId: receipt.id, sequenceNumber: receipt.sequence ?? 0, createdAt: change.at.toISOString() };
      return { ...gone, threadId, role: roleOf(message), compacted: false, deleted: true };
    });
  }
  if (added.length === 0) return { found: before, messages: answers(false) };

  const opening = added.find(({ role }) => role !== "system");
  if (opening) opening.follows = follows ?? null;
  const answering = repliesToGone(sent, deleted);
  const orphans = sent
    .filter((message) => !deleted.has(message))
    .flatMap((message, index) => (answering.has(message) ? (rows[index] ?? []) : []))
    .filter((row) => row.sequence > lastSequence);
  const { thread, remembered, echoing } = await storeRows(change, before.thread, added, { orphans, deletedTexts });
  const found = { ...before, thread };
  await indexPassages(change, passagesOf(change, found, remembered));
  await rewritePassages(change, echoing);
  const copies = retired.flatMap(({ id, clientId, body }) => {
    const copy = known.get(clientId);
    return copy && copy.sequence > lastSequence && isSameBody(body, copy.body) ? [{ original: id, copy: copy.id }] : [];
  });
  await withholdAgain(change, copies);
  await noteMessages(change, found, added);
  const fellDue = reachedTrigger(found, found.thread) !== null && (await markCheckpointDue(change, threadId));
  return { found, messages: answers(fellDue) };
}

/** Appends all of the messages or none. One whose `id` the thread holds, or held until a deletion, is not stored again. */
export async function appendMessages(ctx: Context, found: FoundThread, sent: NewMessage[]): Promise<Appended> {
  if (sent.length === 0) return { found, messages: [] };
  return changeDataset(ctx, found.dataset.id, (change) => appendInChange(change, found, sent));
}

export async function addMessages(ctx: Context, input: AddMessagesInput): Promise<{ messages: AddedMessage[] }> {
  const appended = await appendMessages(ctx, await findThread(ctx, input.threadId), input.messages);
  return { messages: appended.messages };
}

export async function addMessage(ctx: Context, input: NewMessage & { threadId: string }): Promise<AddedMessage> {
  const added = await addMessages(ctx, { threadId: input.threadId, messages: [input] });
  return added.messages[0] as AddedMessage;
}
