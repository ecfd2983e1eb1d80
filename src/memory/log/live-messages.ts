import { and, eq, isNull, ne, type SQL } from "drizzle-orm";
import type { NewMessage } from "@/contract/messages/message";
import type { MessageBody } from "@/contract/messages/pieces";
import { messages } from "@/db/schema/threads";

/** The messages of a thread that no rewind has retired, and that meet any further conditions. */
export function liveMessages(threadId: string, ...conditions: (SQL | undefined)[]): SQL | undefined {
  return and(eq(messages.threadId, threadId), isNull(messages.retiredAt), ...conditions);
}

/** The thread's messages that may be in an episode. */
export function memorable(threadId: string): SQL | undefined {
  return and(eq(messages.threadId, threadId), ne(messages.memory, "none"), isNull(messages.retiredAt));
}

/** With those that Soda adds when it returns a message, so that a line of an export can be sent back as it is. */
export const OWN_FIELDS = new Set([
  ...["id", "createdAt", "tokens", "model", "latencyMs", "metadata"],
  ...["messageId", "threadId", "sequenceNumber", "compactedAt", "retiredAt"],
]);

/** The message as a provider takes it. */
export function bodyOf(message: NewMessage): MessageBody {
  return Object.fromEntries(Object.entries(message).filter(([field]) => !OWN_FIELDS.has(field)));
}
