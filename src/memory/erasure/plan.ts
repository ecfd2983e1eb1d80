import { and, eq, gte, inArray, isNotNull, isNull, min, ne, or, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { groupBy } from "@/contract/group-by";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { facts, tellings } from "@/db/schema/facts";
import { type MessageRow, messages } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import type { Stretch } from "@/memory/core/text/sentences";
import { type FactRow, factColumns, type TellingRow } from "@/memory/facts/rows";
import { quotedStretch } from "@/memory/facts/statement";
import { liveUntil } from "@/memory/log/live-messages";
import { WHOLE_MESSAGE } from "@/memory/log/remembered-text";
import type { MentionFinder } from "./mention-finder";

export type PlannedMessage = Pick<MessageRow, "id" | "threadId" | "sequence" | "role" | "isHuman">;

export interface MessageStretch extends Stretch {
  messageId: string;
}

/** All that one removal takes from a dataset. Making a plan changes nothing. */
export interface Plan {
  /**
   * - `delete` erases the past too.
   * - `retire` leaves the messages in the log, and the facts in the past that `asOf` sees.
   * - `expire` drops messages for their age, and keeps the facts and summaries that were made from them.
   * - `forget` takes the whole dataset, so its plan lists nothing.
   */
  kind: "delete" | "retire" | "expire" | "forget";
  /** Of a whole dataset: whether someone asked for it to go. One that only fell idle may be sent again. */
  isRequested?: boolean;
  datasetId: string;
  threadIds: string[];
  episodeIds: string[];
  noteIds: string[];
  messages: PlannedMessage[];
  /** Withheld from messages that stay. */
  sentences: MessageStretch[];
  /** With their earlier wordings. */
  facts: FactRow[];
  /** The tellings to erase from facts that stay, because they have another source. */
  tellings: TellingRow[];
  /** Finds the deleted facts in text that no message accounts for, such as a summary or a logged query. */
  findMentions: MentionFinder | null;
}

/** A plan that takes nothing but `parts`. */
export function planOf(kind: Plan["kind"], datasetId: string, parts: Partial<Plan> = {}): Plan {
  const nothing = { threadIds: [], episodeIds: [], noteIds: [], messages: [], sentences: [], facts: [], tellings: [] };
  return { kind, datasetId, ...nothing, findMentions: null, ...parts };
}

export function idsOf(rows: { id: string }[]): string[] {
  return rows.map(({ id }) => id);
}

export function messageIdsOf(stretches: MessageStretch[]): string[] {
  return [...new Set(stretches.map(({ messageId }) => messageId))];
}

export function messagesWhere(db: Queryable, which: SQL | undefined): Promise<PlannedMessage[]> {
  const { id, threadId, sequence, role, isHuman } = messages;
  return db.select({ id, threadId, sequence, role, isHuman }).from(messages).where(which).orderBy(threadId, sequence);
}

/** These facts and all that were edited or merged into them, which are their past. */
export async function withEarlierWordings(db: Queryable, chosen: FactRow[]): Promise<FactRow[]> {
  const found = new Map(chosen.map((fact) => [fact.id, fact]));
  let ids = [...found.keys()];
  while (ids.length > 0) {
    const earlier = await db
      .select(factColumns)
      .from(facts)
      .where(or(isAnyOf(facts.mergedInto, ids), isAnyOf(facts.editedInto, ids)));
    ids = idsOf(earlier).filter((id) => !found.has(id));
    for (const fact of earlier) found.set(fact.id, fact);
  }
  return [...found.values()];
}

/** The words that these facts cite. */
export async function sourcesOf(db: Queryable, cited: FactRow[]): Promise<MessageStretch[]> {
  const told = await db
    .select()
    .from(tellings)
    .where(isAnyOf(tellings.factId, idsOf(cited)));
  return told.flatMap(({ messageId, ...telling }) => (messageId ? [{ messageId, ...quotedStretch(telling) }] : []));
}

/** Adds the tellings that meet a condition, and the facts that rest on those alone. */
export async function withTellings(db: Queryable, plan: Plan, which: SQL): Promise<Plan> {
  const counts = plan.kind === "retire" ? isNull(tellings.withdrawnAt) : undefined;
  const going = await db
    .select()
    .from(tellings)
    .where(and(eq(tellings.datasetId, plan.datasetId), which, counts));
  if (going.length === 0) return plan;
  // "That was a misdiagnosis" ends a fact without stating it, so it must not keep the fact's words.
  const onlyEndsIt = sql`${tellings.episodeId} is not null
    and (${tellings.voids} is not null or (${tellings.ends} and ${tellings.validUntil} is not null))
    and strpos(lower(coalesce(${tellings.quote}, '')), lower(${facts.object})) = 0`;
  const toldOtherwise = db
    .select({ id: tellings.id })
    .from(tellings)
    .where(and(eq(tellings.factId, facts.id), sql`(${which}) is not true`, counts ?? sql`not (${onlyEndsIt})`));
  const toldIds = new Set(going.map(({ factId }) => factId));
  const unfounded = await db
    .select(factColumns)
    .from(facts)
    .where(and(isAnyOf(facts.id, toldIds), sql`not exists (${toldOtherwise})`));
  const gone = await withEarlierWordings(db, [...plan.facts, ...unfounded]);
  const goneIds = new Set(idsOf(gone));
  return { ...plan, facts: gone, tellings: going.filter(({ factId }) => !goneIds.has(factId)) };
}

/**
 * The replies to the human messages among these: all that follows each up to the next human message, tool calls
 * included, on any branch of its thread.
 *
 *   1 user   2 assistant (retired)   3 user (retired)   4 assistant (retired)   5 assistant   6 tool   7 user
 *
 * The replies to 1 are 2, 5 and 6. Message 3 was retired before 5 came, so it does not stand between 1 and 5.
 */
async function repliesTo(db: Queryable, messageIds: string[]): Promise<string[]> {
  const { id, threadId, sequence, isHuman, follows, recordedAt, leftAt, retiredAt } = messages;
  const asked = db
    .select({ threadId, first: min(sequence).as("first") })
    .from(messages)
    .where(and(isAnyOf(id, messageIds), isHuman))
    .groupBy(threadId)
    .as("asked");
  const later = await db
    .select({ id, threadId, sequence, isHuman, follows, recordedAt, leftAt, retiredAt })
    .from(messages)
    .innerJoin(asked, and(eq(threadId, asked.threadId), gte(sequence, asked.first)))
    .where(ne(messages.role, "system"))
    .orderBy(threadId, sequence);
  type Row = (typeof later)[number];

  const comesAfter = (row: Row, earlier: Row): boolean =>
    row.follows !== null
      ? earlier.sequence <= row.follows
      : liveUntil(earlier) > Number(row.recordedAt) || liveUntil(earlier) >= liveUntil(row);

  const sources = new Set(messageIds);
  const replies = new Set<string>();
  for (const rows of groupBy(later, (row) => row.threadId).values()) {
    for (const [index, row] of rows.entries()) {
      if (row.isHuman) continue;
      let at = index - 1;
      while (at >= 0 && !comesAfter(row, rows[at] as Row)) at--;
      const before = rows[at];
      if (before && (before.isHuman ? sources : replies).has(before.id)) replies.add(row.id);
    }
  }
  return [...replies];
}

/** Withholds the replies to the plan's messages and sentences too, since a reply takes them up in words of its own. */
export async function withReplies(db: Queryable, plan: Plan): Promise<Plan> {
  const goingIds = new Set(idsOf(plan.messages));
  const replies = await repliesTo(db, [...goingIds, ...messageIdsOf(plan.sentences)]);
  const all = [...plan.sentences, ...replies.map((messageId) => ({ messageId, ...WHOLE_MESSAGE }))];
  const staying = all.filter(({ messageId, start, end }) => start < end && !goingIds.has(messageId));
  return { ...plan, sentences: [...groupBy(staying, ({ messageId }) => messageId).values()].flatMap(joinOverlaps) };
}

function joinOverlaps(stretches: MessageStretch[]): MessageStretch[] {
  const joined: MessageStretch[] = [];
  for (const stretch of stretches.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && stretch.start < last.end) last.end = Math.max(last.end, stretch.end);
    else joined.push({ ...stretch });
  }
  return joined;
}

/** An edit that keeps the messages after it stores copies of them. Their retired originals must not outlive them. */
async function originalsOf(db: Queryable, messageIds: string[]): Promise<string[]> {
  const original = alias(messages, "original");
  const isSame = (["threadId", "createdAt", "body"] as const).map((column) => eq(original[column], messages[column]));
  const rows = await db
    .select({ id: original.id })
    .from(messages)
    .innerJoin(original, and(...isSame, isNotNull(original.retiredAt)))
    .where(isAnyOf(messages.id, messageIds));
  return idsOf(rows);
}

/** Adds messages to delete, their replies to withhold, and what rested on nothing but those. */
export async function withMessages(db: Queryable, plan: Plan, chosenIds: string[]): Promise<Plan> {
  const messageIds = [...chosenIds, ...(await originalsOf(db, chosenIds))];
  const deleted = await messagesWhere(db, isAnyOf(messages.id, messageIds));
  const told = isAnyOf(tellings.messageId, [...messageIds, ...(await repliesTo(db, messageIds))]);
  return withTellings(db, await withReplies(db, { ...plan, messages: deleted }), told);
}

/** Adds whole threads to delete, with their messages and episodes, and the facts that rested on those alone. */
export async function withThreads(db: Queryable, plan: Plan, threadIds: string[], alsoTold?: SQL): Promise<Plan> {
  const isSaid = isAnyOf(messages.threadId, threadIds);
  const episodeIds = idsOf(
    await db.select({ id: episodes.id }).from(episodes).where(isAnyOf(episodes.threadId, threadIds)),
  );
  const going = await messagesWhere(db, isSaid);
  const goingIds = new Set(idsOf(going));
  const sentences = plan.sentences.filter(({ messageId }) => !goingIds.has(messageId));
  const said = subquery.select({ id: messages.id }).from(messages).where(isSaid);
  // A telling whose message has expired is tied to the thread only by its episode.
  const told = or(inArray(tellings.messageId, said), isAnyOf(tellings.episodeId, episodeIds), alsoTold) as SQL;
  return withTellings(db, { ...plan, threadIds, episodeIds, messages: going, sentences }, told);
}
