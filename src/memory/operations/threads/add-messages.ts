import { setImmediate as nextTurn } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { and, desc, eq } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { AddedMessage, AddMessagesInput, NewMessage } from "@/contract/messages/message";
import { type MessageBody, piecesOf, roleOf } from "@/contract/messages/pieces";
import { formatTime } from "@/contract/time";
import type { Queryable } from "@/db/database";
import { insertMany, isAnyOf } from "@/db/many";
import { withheld } from "@/db/schema/facts";
import { type MessageRow, messages, threads } from "@/db/schema/threads";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findNewEchoes } from "@/memory/erasure/echoes";
import { type MessageStretch, messageIdsOf } from "@/memory/erasure/plan";
import { currentThread, type FoundThread, findThread, type ThreadRow } from "@/memory/log/find-thread";
import { type HistoryDigest, missesDeletion, noteHistory } from "@/memory/log/history-digest";
import { bodyOf, liveMessages } from "@/memory/log/live-messages";
import {
  contentHashOf,
  digestsOf,
  findReceipts,
  namesById,
  type Receipt,
  type ReceiptNames,
  receiptFinder,
} from "@/memory/log/receipts";
import { isErasedUpTo, loadWithheld, openingReplies, repliesToGone, WHOLE_MESSAGE } from "@/memory/log/remembered-text";
import { indexPassages, passagesOf, rewritePassages } from "@/memory/passages/index-passages";
import { dependsOnToolName, messageShower } from "@/memory/working/prompt/show-message";
import { messageRow } from "./message-row";
import { type Batch, storeIfUnchanged, storeInChange } from "./store-messages";

export interface Appended {
  /** The thread and its dataset's version, after the write. */
  found: FoundThread;
  /** One for each message given, whether it was new or a repeat. */
  messages: AddedMessage[];
  /** How many were new. */
  stored: number;
}

type Named = ReceiptNames & { message: NewMessage; id: string };

/** The messages that have ids, with the names under which a deletion would have left their receipts. */
function namedIn(thread: ThreadRow, sent: NewMessage[]): Named[] {
  return sent.flatMap((message) => {
    const { id } = message;
    return id ? { message, id, ...namesById(thread, { id, contentHash: contentHashOf(bodyOf(message)) }) } : [];
  });
}

/** The rows that these messages' ids have in the conversation and out of it, and the receipts of those that were deleted. */
async function findRepeats(
  change: Change,
  thread: ThreadRow,
  sent: NewMessage[],
): Promise<{ known: Earlier["known"]; deleted: Map<NewMessage, Receipt>; retired: MessageRow[] }> {
  const named = namedIn(thread, sent);
  if (named.length === 0) return { known: new Map(), deleted: new Map(), retired: [] };
  const ids = named.map(({ id }) => id);
  const hasId = and(eq(messages.threadId, thread.id), isAnyOf(messages.clientId, ids));
  const [rows, found] = await Promise.all([
    change.tx.select().from(messages).where(hasId),
    findReceipts(change, named),
  ]);
  const stillStored = new Set(rows.map(({ clientId }) => clientId));
  const receiptOf = receiptFinder(found);
  const deleted = named.flatMap(({ message, id, ...names }): [NewMessage, Receipt][] => {
    const receipt = receiptOf(names);
    return receipt && (receipt.digest === names.digest || !stillStored.has(id)) ? [[message, receipt]] : [];
  });
  const live = rows.filter(({ retiredAt, leftAt }) => !retiredAt && !leftAt);
  const retired = rows.filter(({ retiredAt, leftAt }) => retiredAt || leftAt);
  return { known: new Map(live.map((row) => [row.clientId, row])), deleted: new Map(deleted), retired };
}

/** The thread's last reply, if it takes that to tell how a tool's result is shown. */
async function replyNeededBy(db: Queryable, found: FoundThread, sent: NewMessage[]): Promise<MessageBody | undefined> {
  if (!sent.some((message) => dependsOnToolName(message, found.settings.compaction))) return undefined;
  const [reply] = await db
    .select({ body: messages.body })
    .from(messages)
    .where(liveMessages(found.thread.id, eq(messages.role, "assistant")))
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

export interface AppendOptions {
  /** The messages start a branch after the one with this sequence number. */
  follows?: number;
  /** Those of deleted messages that the app's history still holds. */
  deletedTexts?: string[];
  /** The app's history that these messages end. */
  history?: HistoryDigest;
}

/** The rows that the thread lacks, each once. */
function newAmong(rows: MessageRow[], { lastSequence }: ThreadRow, { follows }: AppendOptions): MessageRow[] {
  const added = [...new Set(rows)].filter((row) => row.sequence > lastSequence);
  const opening = added.find(({ role }) => role !== "system");
  if (opening) opening.follows = follows ?? null;
  return added;
}

/** If the rows go on answering an earlier human message, the sequence number at or before which that stands. */
function answersUpTo(added: MessageRow[], before: ThreadRow): number | null {
  const [reply] = openingReplies(added);
  return reply ? (reply.follows ?? before.lastSequence) : null;
}

/** With more text than this, making and storing all the passages in one go would hold up other datasets' requests. */
const LONG_CHARS = 100_000;

function isLong(sent: NewMessage[]): boolean {
  const said = sent.flatMap((message) => piecesOf(message)).filter(({ kind }) => kind === "text");
  return said.reduce((chars, { text }) => chars + text.length, 0) > LONG_CHARS;
}

function batchOf(
  before: FoundThread,
  rows: MessageRow[],
  quotable: MessageRow[],
  at: Date,
  history?: HistoryDigest,
): Batch {
  const thread = { ...before.thread, ...totalsWith(before.thread, rows, at) };
  if (history) thread.historyDigest = noteHistory(thread, history);
  const found = { ...before, thread };
  const stamp = { datasetId: found.dataset.id, version: found.dataset.version, at };
  return { found, rows, passages: [...passagesOf(stamp, found, quotable)], draftedAt: at };
}

/** What memory may not see of new messages: all of a reply to one that was erased, and echoes of erased words. */
async function findWithheld(
  { tx }: Change,
  before: ThreadRow,
  added: MessageRow[],
  { orphans, deletedTexts }: { orphans: MessageRow[]; deletedTexts: string[] },
): Promise<{ late: MessageStretch[]; echoes: MessageStretch[] }> {
  const upTo = answersUpTo(added, before);
  const [isErased, echoes] = await Promise.all([
    upTo === null ? 0 : tx.$count(threads, and(eq(threads.id, before.id), isErasedUpTo(upTo))),
    findNewEchoes(tx, added, deletedTexts),
  ]);
  const late = [...new Set([...orphans, ...(isErased ? openingReplies(added) : [])])];
  return { late: late.map(({ id }) => ({ messageId: id, ...WHOLE_MESSAGE })), echoes };
}

function toAdded(row: MessageRow, createdAt: Date, compacted: boolean): AddedMessage {
  return {
    messageId: row.id,
    threadId: row.threadId,
    sequenceNumber: row.sequence,
    role: row.role,
    createdAt: formatTime(createdAt, row.utcOffset),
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

/** Appends within a change that the caller holds. */
export async function appendInChange(
  change: Change,
  target: FoundThread,
  sent: NewMessage[],
  options: AppendOptions = {},
): Promise<Appended> {
  const [thread, { known, deleted, retired }, reply] = await Promise.all([
    currentThread(change, target.thread.id),
    findRepeats(change, target.thread, sent),
    replyNeededBy(change.tx, target, sent),
  ]);
  const before = { thread, dataset: { ...target.dataset, version: change.version }, settings: target.settings };
  const { id: threadId, lastSequence } = thread;
  const rows = numberRows(before, sent, change.at, { known, reply, deleted });
  const added = newAmong(rows, thread, options);

  function answers(fellDue: boolean): AddedMessage[] {
    const stored = rows.map((row) => toAdded(row, row.createdAt, fellDue && row === added.at(-1))).reverse();
    return sent.map((message) => {
      const receipt = deleted.get(message);
      if (!receipt) return stored.pop() as AddedMessage;
      const gone = { messageId: receipt.id, sequenceNumber: receipt.sequence ?? 0, createdAt: change.at.toISOString() };
      return { ...gone, threadId, role: roleOf(message), compacted: false, deleted: true };
    });
  }
  if (added.length === 0) return { found: before, messages: answers(false), stored: 0 };

  const answering = repliesToGone(sent, deleted);
  const orphans = sent
    .filter((message) => !deleted.has(message))
    .flatMap((message, index) => (answering.has(message) ? (rows[index] ?? []) : []))
    .filter((row) => row.sequence > lastSequence);
  const { deletedTexts = [], history } = options;
  if (missesDeletion(thread, history)) orphans.push(...openingReplies(added));
  const { late, echoes } = await findWithheld(change, thread, added, { orphans, deletedTexts });
  const hidden = new Set(messageIdsOf([...late, ...echoes]));
  const quotable = added.filter(({ id }) => !hidden.has(id));
  const [atOnce, inParts] = isLong(sent) ? [[], quotable] : [quotable, []];
  const { found, fellDue } = await storeInChange(change, batchOf(before, added, atOnce, change.at, history));
  if (inParts.length > 0) await nextTurn();
  await indexPassages(change, passagesOf(change, found, inParts));
  await insertMany(change.tx, withheld, [...echoes, ...late]);
  await rewritePassages(change, messageIdsOf(echoes));
  const copies = retired.flatMap(({ id, clientId, body }) => {
    const copy = known.get(clientId);
    return copy && copy.sequence > lastSequence && isSameBody(body, copy.body) ? [{ original: id, copy: copy.id }] : [];
  });
  await withholdAgain(change, copies);
  return { found, messages: answers(fellDue), stored: added.length };
}

/**
 * The fast path. Nearly always the messages are new and nothing near them was erased, so this assumes both, and one
 * statement checks the assumptions and stores the messages. Null if one was wrong, or if the thread has changed since
 * it was read.
 */
export async function appendIfPlain(
  ctx: Context,
  before: FoundThread,
  sent: NewMessage[],
  options: AppendOptions = {},
): Promise<Appended | null> {
  if (!(before.rowVersion || before.isDraft) || options.deletedTexts?.length || isLong(sent)) return null;
  if (missesDeletion(before.thread, options.history)) return null;
  const reply = await replyNeededBy(ctx.db, before, sent);
  const draftedAt = new Date(0);
  const rows = numberRows(before, sent, draftedAt, { known: new Map(), reply });
  const added = newAmong(rows, before.thread, options);
  const named = namedIn(before.thread, sent);
  const stored = await storeIfUnchanged(ctx, batchOf(before, added, added, draftedAt, options.history), {
    newIds: named.map(({ id }) => id),
    newDigests: digestsOf(named),
    answersUpTo: answersUpTo(added, before.thread),
    firstReply: added.find(({ role }) => role === "assistant")?.sequence ?? null,
  });
  if (!stored) return null;
  const { found, at, fellDue } = stored;
  const answers = rows.map((row) =>
    toAdded(row, row.createdAt === draftedAt ? at : row.createdAt, fellDue && row === added.at(-1)),
  );
  return { found, messages: answers, stored: added.length };
}

/**
 * Appends to one thread take turns in this process, and each starts from the row that the one before it left.
 * Otherwise all but the first of those that came together would find the thread changed.
 */
function afterOtherAppends(
  { caches }: Context,
  read: FoundThread,
  append: (latest: FoundThread) => Promise<Appended | null>,
): Promise<Appended | null> {
  const underWay = caches.get("appends under way", () => new Map<string, Promise<FoundThread | undefined>>());
  const threadId = read.thread.id;
  const appending = Promise.resolve(underWay.get(threadId)).then((left) => {
    const isNewer = left?.dataset.id === read.dataset.id && left.dataset.version > read.dataset.version;
    return append(isNewer ? { ...left, settings: read.settings } : read);
  });
  const leaving = appending.then(
    (appended) => appended?.found,
    () => undefined,
  );
  underWay.set(threadId, leaving);
  leaving.then(() => underWay.get(threadId) === leaving && underWay.delete(threadId));
  return appending;
}

/** Appends as `appendMessages` does, if the thread passes a test at the moment of the write. Null if it does not. */
export function appendIf(
  ctx: Context,
  read: FoundThread,
  sent: NewMessage[],
  options: AppendOptions,
  passes?: (db: Queryable, thread: ThreadRow) => boolean | Promise<boolean>,
): Promise<Appended | null> {
  return afterOtherAppends(ctx, read, async (found) => {
    if (passes && !(await passes(ctx.db, found.thread))) return null;
    return (
      (await appendIfPlain(ctx, found, sent, options)) ??
      changeDataset(ctx, found.dataset.id, async (change) => {
        if (passes && !(await passes(change.tx, await currentThread(change, found.thread.id)))) return null;
        return appendInChange(change, found, sent, options);
      })
    );
  });
}

/** Appends all of the messages or none. One whose `id` the thread holds, or held until a deletion, is not stored again. */
export async function appendMessages(ctx: Context, found: FoundThread, sent: NewMessage[]): Promise<Appended> {
  if (sent.length === 0) return { found, messages: [], stored: 0 };
  return (await appendIf(ctx, found, sent, {})) as Appended;
}

/** @param read The thread, if it was read while the key was checked. */
export async function addMessages(
  ctx: Context,
  input: AddMessagesInput,
  read?: FoundThread,
): Promise<{ messages: AddedMessage[] }> {
  const appended = await appendMessages(ctx, read ?? (await findThread(ctx, input.threadId)), input.messages);
  return { messages: appended.messages };
}

export async function addMessage(
  ctx: Context,
  input: NewMessage & { threadId: string },
  read?: FoundThread,
): Promise<AddedMessage> {
  const added = await addMessages(ctx, { threadId: input.threadId, messages: [input] }, read);
  return added.messages[0] as AddedMessage;
}
