import { isDeepStrictEqual } from "node:util";
import { desc, eq, inArray } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { AddedMessage, AddMessagesInput, NewMessage } from "@/contract/messages/message";
import type { MessageBody } from "@/contract/messages/pieces";
import { formatTime } from "@/contract/time";
import type { Queryable } from "@/db/database";
import { insertMany } from "@/db/many";
import { type MessageRow, messages, threads } from "@/db/schema/threads";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { noteMessages } from "@/memory/episodes/schedule";
import { currentThread, type FoundThread, findThread, type ThreadRow } from "@/memory/log/find-thread";
import { bodyOf, liveMessages } from "@/memory/log/live-messages";
import { indexPassages, passagesOf } from "@/memory/passages/index-passages";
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

async function rowsByClientId(db: Queryable, threadId: string, sent: NewMessage[]): Promise<Map<unknown, MessageRow>> {
  const ids = sent.flatMap((message) => message.id ?? []);
  if (ids.length === 0) return new Map();
  const rows = await db
    .select()
    .from(messages)
    .where(liveMessages(threadId, inArray(messages.clientId, ids)));
  return new Map(rows.map((row) => [row.clientId, row]));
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
}

async function readEarlier(db: Queryable, { thread, settings }: FoundThread, sent: NewMessage[]): Promise<Earlier> {
  const known = await rowsByClientId(db, thread.id, sent);
  const needsReply = sent.some((message) => dependsOnToolName(message, settings.compaction));
  return { known, reply: needsReply ? await lastReply(db, thread.id) : undefined };
}

/** A row for each message: the one that its id already has, or a new one, numbered after the thread's last. */
export function numberRows(found: FoundThread, sent: NewMessage[], at: Date, { known, reply }: Earlier): MessageRow[] {
  const show = messageShower(found.settings.compaction);
  if (reply) show(0, reply);
  let sequence = found.thread.lastSequence;
  return sent.map((message, index) => {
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

async function storeRows(change: Change, before: ThreadRow, rows: MessageRow[]): Promise<ThreadRow> {
  const totals = totalsWith(before, rows, change.at);
  await Promise.all([
    insertMany(change.tx, messages, rows),
    change.tx.update(threads).set(totals).where(eq(threads.id, before.id)),
  ]);
  return { ...before, ...totals };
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

/** Appends within a change that the caller holds, so that it can rewind the thread in the same transaction. */
export async function appendInChange(change: Change, target: FoundThread, sent: NewMessage[]): Promise<Appended> {
  const dataset = { ...target.dataset, version: change.version };
  const before = { ...target, dataset, thread: await currentThread(change, target.thread.id) };
  const rows = numberRows(before, sent, change.at, await readEarlier(change.tx, before, sent));
  const added = [...new Set(rows)].filter((row) => row.sequence > before.thread.lastSequence);
  if (added.length === 0) return { found: before, messages: rows.map((row) => toAdded(row, false)) };

  const found = { ...before, thread: await storeRows(change, before.thread, added) };
  await indexPassages(change, passagesOf(change, found, added));
  await noteMessages(change, found, added);
  const fellDue = reachedTrigger(found, found.thread) !== null && (await markCheckpointDue(change, found.thread.id));
  return { found, messages: rows.map((row) => toAdded(row, fellDue && row === added.at(-1))) };
}

/** Appends all of the messages or none. One whose `id` the thread already holds is not stored again. */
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
