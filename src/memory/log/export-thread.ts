import { eq } from "drizzle-orm";
import type { Message } from "@/contract/messages/message";
import type { Database } from "@/db/database";
import { messages, threads } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { findThread } from "./find-thread";
import { pageOf, pagesOf } from "./pages";
import { readMessages } from "./read-messages";

/** A thread's whole log, retired messages included, a page in memory at a time. */
export async function* threadLog(db: Database, threadId: string): AsyncGenerator<Message> {
  const [thread] = await db.select({ last: threads.lastSequence }).from(threads).where(eq(threads.id, threadId));
  const pages = pagesOf({ low: 1, high: thread?.last ?? 0, order: "asc" }, async (range) => {
    const where = pageOf(range, eq(messages.threadId, threadId));
    const found = await readMessages(db, { where, order: "asc", limit: range.high - range.low + 1 });
    return found.map((message) => ({ sequence: message.sequenceNumber, message }));
  });
  for await (const page of pages) yield* page.map(({ message }) => message);
}

/** Finds the thread before it streams, so that a wrong id is a plain 404. */
export async function exportThread(ctx: Context, threadId: string): Promise<AsyncIterable<Message>> {
  const { thread } = await findThread(ctx, threadId);
  return threadLog(ctx.db, thread.id);
}
