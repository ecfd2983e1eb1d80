import { and, eq, isNull, type SQL } from "drizzle-orm";
import { messages } from "@/db/schema/threads";

/** The messages of a thread that no rewind has retired, and that meet any further conditions. */
export function liveMessages(threadId: string, ...conditions: (SQL | undefined)[]): SQL | undefined {
  return and(eq(messages.threadId, threadId), isNull(messages.retiredAt), ...conditions);
}
