import { asc, desc, isNotNull, ne, sql } from "drizzle-orm";
import type { Queryable } from "@/db/database";
import { messages } from "@/db/schema/threads";
import { contentHashOf } from "@/memory/log/content-hash";
import { liveMessages } from "@/memory/log/live-messages";
import type { Ends, Stored } from "./align-history";

/** How far before the thread's end a shortened history may stop and still be placed. */
const REACH = 100;

// Sequence numbers are never used again, so one with no row is a deleted message. Counted back to the last live one.
const holes = sql<number>`(
  select messages.sequence - 1 - previous.sequence - (
    select count(*) from messages kept
    where kept.thread_id = messages.thread_id and kept.sequence > previous.sequence and kept.sequence < messages.sequence)
  from (select coalesce(max(earlier.sequence), 0) as sequence from messages earlier
    where earlier.thread_id = messages.thread_id and earlier.sequence < messages.sequence
      and earlier.retired_at is null and earlier.role <> 'system') previous)::int`;

async function load(db: Queryable, threadId: string, order: typeof asc, limit: number): Promise<Stored[]> {
  const { sequence, clientId, isHuman, body } = messages;
  const rows = await db
    .select({ sequence, id: clientId, isHuman, body, holes })
    .from(messages)
    .where(liveMessages(threadId, ne(messages.role, "system")))
    .orderBy(order(sequence))
    .limit(limit);
  return rows.map(({ body, ...row }) => ({ ...row, contentHash: contentHashOf(body) }));
}

/** As much of a thread as a history of `length` messages can be lined up with. */
export async function loadEnds(db: Queryable, threadId: string, length: number): Promise<Ends> {
  const tail = (await load(db, threadId, desc, length + REACH)).reverse();
  return { head: tail.length < length + REACH ? tail : await load(db, threadId, asc, length), tail };
}

/** The thread's system messages. */
export async function loadSystemHashes(
  db: Queryable,
  threadId: string,
): Promise<{ sequence: number; contentHash: string }[]> {
  const rows = await db
    .select({ sequence: messages.sequence, body: messages.body })
    .from(messages)
    .where(liveMessages(threadId, isNotNull(messages.systemHash)));
  return rows.map(({ sequence, body }) => ({ sequence, contentHash: contentHashOf(body) }));
}
