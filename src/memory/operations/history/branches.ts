import { and, asc, desc, eq, isNotNull, isNull, lte, ne, notExists, type SQL, sql } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import type { MessageBody } from "@/contract/messages/pieces";
import { spokenText } from "@/contract/messages/spoken-text";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { tellings } from "@/db/schema/facts";
import { schedules } from "@/db/schema/schedules";
import { type MessageRow, messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import { wordsOf } from "@/memory/core/text/keywords";
import { wakeNextEpisode } from "@/memory/episodes/queue";
import { rebuildSummaries } from "@/memory/episodes/rebuild-summaries";
import { addEpisodes, isInEpisode } from "@/memory/episodes/windows";
import { settleThread } from "@/memory/erasure/settle-threads";
import { recomputeTimeline } from "@/memory/facts/timeline/recompute-timeline";
import type { ThreadRow } from "@/memory/log/find-thread";
import { liveMessages, liveUntil } from "@/memory/log/live-messages";
import { contentHashOf } from "@/memory/log/receipts";
import { rewritePassages } from "@/memory/passages/index-passages";
import { afterMessagesRemoved } from "@/memory/working/after-removal";
import { ROOT, type Stored } from "./align-history";

export interface BranchMessage extends Stored, Pick<MessageRow, "body" | "createdAt" | "recordedAt" | "utcOffset"> {
  messageId: string;
}

/** How far before the thread's end a shortened history may stop and still be placed. */
const REACH = 200;
/** The parent of a message whose earlier ones were not read. */
const UNREAD = -1;
/** How many sequence numbers `threads.leftSequences` keeps. Recall needs only those within reach of a prompt. */
const LEFT_LISTED = 200;
/** The share of the longer text's words that a rewording keeps: "Vivo en Madrid" and "Vivo en Sevilla" just reach it. */
const REWORDING_SHARE = 2 / 3;

type Row = Awaited<ReturnType<typeof readRows>>[number];

function readRows(db: Queryable, threadId: string, order: typeof asc, limit: number) {
  const { id, sequence, follows, clientId, role, isHuman, utcOffset } = messages;
  const { createdAt, recordedAt, retiredAt, leftAt } = messages;
  const body = sql`case when ${role} = 'system' then '{}' else ${messages.body} end`.mapWith(messages.body);
  return db
    .select({
      id,
      sequence,
      follows,
      clientId,
      role,
      isHuman,
      utcOffset,
      createdAt,
      recordedAt,
      retiredAt,
      leftAt,
      body,
    })
    .from(messages)
    .where(eq(messages.threadId, threadId))
    .orderBy(order(sequence))
    .limit(limit);
}

/**
 * Links consecutive rows into a tree. Only the first message of a branch says what it follows. Any other follows the
 * nearest earlier one that stayed in the conversation as long as it did.
 */
function linked(rows: Row[], firstParent: number): BranchMessage[] {
  return rows.flatMap((row, index) => {
    if (row.role === "system") return [];
    const isParent = (earlier: Row): boolean =>
      earlier.sequence === row.follows ||
      (earlier.role !== "system" &&
        earlier.sequence < (row.follows ?? Infinity) &&
        liveUntil(earlier) >= liveUntil(row));
    let at = index - 1;
    while (at >= 0 && !isParent(rows[at] as Row)) at--;
    const parent = rows[at]?.sequence ?? firstParent;
    // Sequence numbers are never used again, so one with no row is a message that is gone.
    const holes = parent === UNREAD ? 0 : row.sequence - parent - (index - at);
    const { id: messageId, clientId: id, sequence, isHuman, body, createdAt, recordedAt, utcOffset } = row;
    const state = { parent, holes, isLive: liveUntil(row) === Infinity, contentHash: contentHashOf(body) };
    return [{ messageId, id, sequence, isHuman, body, createdAt, recordedAt, utcOffset, ...state }];
  });
}

/** As much of a thread as a history of `length` messages can be lined up with: its start and its last messages. */
export async function loadBranches(db: Queryable, threadId: string, length: number): Promise<BranchMessage[]> {
  const limit = 2 * length + REACH;
  const tail = (await readRows(db, threadId, desc, limit)).reverse();
  if (tail.length < limit) return linked(tail, ROOT);
  const tailStart = tail[0]?.sequence ?? 0;
  const head = (await readRows(db, threadId, asc, limit)).filter(({ sequence }) => sequence < tailStart);
  return head.length < limit ? linked([...head, ...tail], ROOT) : [...linked(head, ROOT), ...linked(tail, UNREAD)];
}

/** Chinese is compared by characters. By pairs, one changed character would count three times. */
function spaced(text: string): string {
  return text.replace(/\p{sc=Han}/gu, " $& ");
}

/** Whether one text is the other with a few words changed. A prompt that quotes a message, to ask for a title, is not. */
export function isRewording(before: MessageBody, after: MessageBody): boolean {
  const [old, changed] = [spokenText(before).trim(), spokenText(after)];
  if (changed.indexOf(old) > 0) return false;
  const [oldWords, newWords] = [new Set(wordsOf(spaced(old))), new Set(wordsOf(spaced(changed)))];
  const shared = [...oldWords].filter((word) => newWords.has(word)).length;
  return shared / Math.max(oldWords.size, newWords.size) >= REWORDING_SHARE;
}

/** What an app puts around a message to get a chat's title: an instruction, or the message's own JSON. */
const TITLE_REQUESTS = [
  /^\W*((write|generate|create) an? (\w+ )?)?title\b/i,
  /\btitle\b.{0,80}\b(chat|conversation|thread)\b|\b(chat|conversation|thread) title\b/is,
  /^[[{].*"role": ?"user"/s,
];

/**
 * Whether a prompt quotes all of a message to ask for a title, as in "Write a title for: I keep bees." The quotation
 * alone is no proof, since a user also pastes an error again, or picks one line from a list.
 */
export function asksForTitle(prompt: MessageBody, message: MessageBody): boolean {
  const [text, said] = [spokenText(prompt), spokenText(message).trim()];
  const isQuoted = (quote: string): boolean => {
    const at = text.lastIndexOf(quote);
    if (at <= 0) return false;
    const [before, after] = [text.slice(0, at), text.slice(at + quote.length)];
    const isSetOff = /[:\n"“'`>] ?$/.test(before.slice(-2)) && /^[\n"”'`<]?$/.test(after.charAt(0));
    return isSetOff && TITLE_REQUESTS.some((request) => request.test(before + after));
  };
  return said !== "" && [said, JSON.stringify(said).slice(1, -1)].some(isQuoted);
}

async function listLeft({ tx }: Change, threadId: string): Promise<void> {
  const left = subquery
    .select({ sequence: messages.sequence })
    .from(messages)
    .where(and(eq(messages.threadId, threadId), isNotNull(messages.leftAt)))
    .orderBy(desc(messages.sequence))
    .limit(LEFT_LISTED);
  await tx
    .update(threads)
    .set({ leftSequences: sql`to_jsonb(array(${left}))` })
    .where(eq(threads.id, threadId));
}

/** Takes messages out of the conversation, while long-term memory keeps them and their facts. */
export async function leaveMessages(change: Change, threadId: string, which: SQL | undefined): Promise<void> {
  const left = await change.tx
    .update(messages)
    .set({ leftAt: change.at })
    .where(liveMessages(threadId, ne(messages.role, "system"), which))
    .returning({ sequence: messages.sequence, role: messages.role });
  if (left.length === 0) return;
  await afterMessagesRemoved(change, threadId, left);
  await listLeft(change, threadId);
}

/** Puts messages that were left or retired back in the conversation, with their dates, facts and withheld words. */
export async function restoreMessages(change: Change, thread: ThreadRow, messageIds: string[]): Promise<void> {
  if (messageIds.length === 0) return;
  const { tx } = change;
  const chosen = isAnyOf(messages.id, messageIds);
  const retired = await tx
    .select({ id: messages.id, isHuman: messages.isHuman })
    .from(messages)
    .where(and(chosen, isNotNull(messages.retiredAt), ne(messages.memory, "none")));
  const restored = await tx
    .update(messages)
    .set({ retiredAt: null, leftAt: null })
    .where(chosen)
    .returning({ sequence: messages.sequence, role: messages.role });

  const ids = retired.map(({ id }) => id);
  const told = await tx
    .update(tellings)
    .set({ withdrawnAt: null, withdrawal: null })
    .where(and(isAnyOf(tellings.messageId, ids), eq(tellings.withdrawal, "rewound")))
    .returning({ factId: tellings.factId });
  const factIds = told.map(({ factId }) => factId);
  if (factIds.length > 0) await recomputeTimeline(change, factIds);
  await rewritePassages(change, ids);
  await rebuildSummaries(change, ids);
  await extractAgain(change, thread, retired);
  await settleThread(change, thread.id, restored);
  await listLeft(change, thread.id);
}

/** Extraction may have passed these messages while they were retired, with an episode around them or with none. */
async function extractAgain(
  change: Change,
  thread: ThreadRow,
  rows: { id: string; isHuman: boolean }[],
): Promise<void> {
  const { tx } = change;
  const humanIds = rows.filter(({ isHuman }) => isHuman).map(({ id }) => id);
  if (humanIds.length === 0) return;

  await tx
    .update(episodes)
    .set({ learnt: false, statements: null })
    .from(messages)
    .where(and(isInEpisode, isAnyOf(messages.id, humanIds), isNull(episodes.summary)));

  const ids = rows.map(({ id }) => id);
  const covering = subquery.select({ id: episodes.id }).from(episodes).where(isInEpisode);
  const passed = await tx
    .select({ sequence: messages.sequence, createdAt: messages.createdAt })
    .from(messages)
    .innerJoin(schedules, eq(schedules.threadId, messages.threadId))
    .where(and(isAnyOf(messages.id, ids), lte(messages.sequence, schedules.coveredSequence), notExists(covering)))
    .orderBy(messages.sequence);
  // An episode is a range, so each holds only consecutive messages, and overlaps no other.
  const runs = groupBy(passed.entries(), ([index, { sequence }]) => sequence - index);
  const windows = [...runs.values()].map((run) => run.map(([, message]) => message));
  await addEpisodes(change, { threadId: thread.id, scope: thread.scope }, windows);
  await wakeNextEpisode(change);
}
