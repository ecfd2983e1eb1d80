import { asc, desc, type SQL, sql } from "drizzle-orm";
import type { Message } from "@/contract/messages/message";
import { formatTime } from "@/contract/time";
import type { Database } from "@/db/database";
import { type MessageRow, messages } from "@/db/schema/threads";

/** How much text one read may bring into memory, beyond its last message. */
const PAGE_BYTES = 16 * 1024 * 1024;

export interface Page {
  where: SQL | undefined;
  order: "asc" | "desc";
  limit: number;
}

export function bySequence(order: Page["order"]): SQL {
  return order === "asc" ? asc(messages.sequence) : desc(messages.sequence);
}

/** Narrows a page to the rows that start within `bytes`. Postgres knows a value's size without reading it. */
export function withinBytes({ where, order, limit }: Page, bytes = PAGE_BYTES, text: SQL = sql`${messages.body}`): SQL {
  const size = sql`octet_length(${text})`;
  return sql`${messages.id} = any(array(
    select id from (
      select id, sum(${size}) over (order by ${bySequence(order)} rows unbounded preceding) - ${size} as start
      from ${messages} where ${where} order by ${bySequence(order)} limit ${limit}
    ) page where start < ${bytes}))`;
}

export function toMessage(row: MessageRow, compactedAt: Date | null = null): Message {
  return {
    messageId: row.id,
    threadId: row.threadId,
    ...row.body,
    role: row.role,
    ...(row.clientId === null ? {} : { id: row.clientId }),
    sequenceNumber: row.sequence,
    tokens: row.tokens,
    model: row.model,
    latencyMs: row.latencyMs,
    metadata: row.metadata,
    compactedAt: compactedAt?.toISOString() ?? null,
    createdAt: formatTime(row.createdAt, row.utcOffset),
    ...(row.retiredAt === null ? {} : { retiredAt: row.retiredAt.toISOString() }),
  };
}

const compactedAt = sql<Date | null>`(
  select checkpoints.created_at from checkpoints
  where checkpoints.thread_id = messages.thread_id and checkpoints.to_sequence >= messages.sequence
    and messages.role <> 'system'
  order by checkpoints.to_sequence limit 1)`.mapWith(messages.createdAt);

export async function readMessages(db: Database, { where, order, limit }: Page): Promise<Message[]> {
  const rows = await db
    .select({ row: messages, compactedAt })
    .from(messages)
    .where(where)
    .orderBy(bySequence(order))
    .limit(limit);
  return rows.map((found) => toMessage(found.row, found.compactedAt));
}
