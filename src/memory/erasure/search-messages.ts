import { setImmediate } from "node:timers/promises";
import { and, eq, inArray, ne, sql } from "drizzle-orm";
import { spokenText } from "@/contract/messages/spoken-text";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { messages, threads } from "@/db/schema/threads";
import { mentionFinder, type Sought } from "./mention-finder";
import type { MessageStretch } from "./plan";

const BYTES_PER_READ = 256 * 1024;
/** About a millisecond of searching chat, after which other requests get their turn. */
const MESSAGES_PER_TURN = 50;

export interface Search {
  /** Equal for two searches of the same claims. */
  sought: string;
  /** The last sequence number that was searched, by thread. */
  reached: Map<string, number>;
  mentions: MessageStretch[];
}

/**
 * Finds the sentences of a dataset's messages that name these claims' objects. A message never changes, so given an
 * earlier search for the same claims, it reads only what was added since.
 */
export async function searchMessages(
  db: Queryable,
  datasetId: string,
  claims: Sought[],
  earlier?: Search,
): Promise<Search> {
  const sought = JSON.stringify(claims);
  const find = mentionFinder(claims);
  if (!find) return { sought, reached: new Map(), mentions: [] };
  const before = earlier?.sought === sought ? earlier : undefined;
  const ends = await db
    .select({ id: threads.id, last: threads.lastSequence })
    .from(threads)
    .where(eq(threads.datasetId, datasetId));
  const unread = ends
    .map(({ id, last }) => ({ id, after: before?.reached.get(id) ?? 0, last }))
    .filter(({ after, last }) => after < last);

  const mentions = await stillStored(db, before?.mentions ?? []);
  for (const { ids } of await planReads(db, unread)) {
    const rows = await db
      .select({ id: messages.id, body: messages.body })
      .from(messages)
      .where(isAnyOf(messages.id, ids.split(",")));
    for (const [index, { id, body }] of rows.entries()) {
      if (index % MESSAGES_PER_TURN === 0) await setImmediate();
      for (const sentence of find(spokenText(body))) mentions.push({ messageId: id, ...sentence });
    }
  }
  return { sought, reached: new Map(ends.map(({ id, last }) => [id, last])), mentions };
}

export async function stillStored(db: Queryable, mentions: MessageStretch[]): Promise<MessageStretch[]> {
  const ids = new Set(mentions.map(({ messageId }) => messageId));
  const stored = await db.select({ id: messages.id }).from(messages).where(isAnyOf(messages.id, ids));
  const storedIds = new Set(stored.map(({ id }) => id));
  return mentions.filter(({ messageId }) => storedIds.has(messageId));
}

/** The ids of the messages to search, joined by commas, in groups of about `BYTES_PER_READ`. */
function planReads(
  db: Queryable,
  stretches: { id: string; after: number; last: number }[],
): Promise<{ ids: string }[]> {
  const bytes = sql`octet_length(${messages.body})`;
  const bytesBefore = sql`sum(${bytes}) over (rows unbounded preceding) - ${bytes}`;
  const numbered = db
    .select({ id: messages.id, read: sql`(${bytesBefore}) / ${BYTES_PER_READ}::int`.as("read") })
    .from(messages)
    .innerJoin(
      sql`json_to_recordset(${JSON.stringify(stretches)}::text::json) as unread(id uuid, after int, last int)`,
      sql`${messages.threadId} = unread.id and ${messages.sequence} between unread.after + 1 and unread.last`,
    )
    .where(and(ne(messages.memory, "none"), inArray(messages.role, ["user", "assistant"])))
    .as("numbered");
  return db
    .select({ ids: sql<string>`string_agg(${numbered.id}::text, ',')` })
    .from(numbered)
    .groupBy(sql`read`);
}
