import { and, eq, gt } from "drizzle-orm";
import type { Message } from "@/contract/messages/message";
import type { Database } from "@/db/database";
import { messages } from "@/db/schema/threads";
import type { Context } from "../../context";
import { findThread } from "../find-thread";
import { type Page, readMessages, withinBytes } from "./read-messages";

/** A thread's whole log, retired messages included, a page in memory at a time. */
export async function* threadLog(db: Database, threadId: string): AsyncGenerator<Message> {
  let after: number | undefined = 0;
  while (after !== undefined) {
    const where = and(eq(messages.threadId, threadId), gt(messages.sequence, after));
    const page: Page = { where, order: "asc", limit: 1000 };
    const found = await readMessages(db, { ...page, where: withinBytes(page) });
    yield* found;
    after = found.at(-1)?.sequenceNumber;
  }
}

/** Finds the thread before it streams, so that a wrong id is a plain 404. */
export async function exportThread(ctx: Context, threadId: string): Promise<AsyncIterable<Message>> {
  const { thread } = await findThread(ctx, threadId);
  return threadLog(ctx.db, thread.id);
}
