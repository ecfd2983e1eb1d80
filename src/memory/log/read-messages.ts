import { type SQL, sql } from "drizzle-orm";
import type { Message } from "@/contract/messages/message";
import { formatTime } from "@/contract/time";
import type { Database } from "@/db/database";
import { type MessageRow, messages } from "@/db/schema/threads";
import { bySequence, type Order } from "./pages";

interface Page {
  where: SQL | undefined;
  order: Order;
  limit: number;
}

function toMessage(row: MessageRow, compactedAt: Date | null): Message {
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
