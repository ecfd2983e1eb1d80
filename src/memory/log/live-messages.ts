import { and, eq, isNull, ne, type Placeholder, type SQL, type SQLWrapper } from "drizzle-orm";
import type { NewMessage } from "@/contract/messages/message";
import { isItem, isRecord, type MessageBody, partsOf } from "@/contract/messages/pieces";
import { messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";

/** The messages that are in a thread's conversation now, and that meet any further conditions. */
export function liveMessages(threadId: string | Placeholder, ...conditions: (SQL | undefined)[]): SQL | undefined {
  return and(eq(messages.threadId, threadId), isNull(messages.retiredAt), isNull(messages.leftAt), ...conditions);
}

/** The thread's messages that may be in an episode. */
export function memorable(threadId: string): SQL | undefined {
  return and(eq(messages.threadId, threadId), ne(messages.memory, "none"), isNull(messages.retiredAt));
}

/**
 * The fields of a message that are Soda's and not a provider's. The second line has those that Soda adds when it
 * returns a message, so that an exported one can be sent back as it is.
 */
export const OWN_FIELDS = new Set([
  ...["id", "createdAt", "tokens", "model", "latencyMs", "metadata"],
  ...["messageId", "threadId", "sequenceNumber", "compactedAt", "retiredAt", "stillRemembered"],
]);

/** Such as `rs_68af…`, and never one that Soda's client made up. */
const ITEM_ID = /^[a-z]{2,6}_\w+$/;

/** The Responses API wants the ids of its own items back. */
function hasItemId(message: NewMessage): boolean {
  const isReply =
    message.type === "message" && partsOf(message).some((part) => isRecord(part) && part.type === "output_text");
  return (isReply || isItem(message)) && ITEM_ID.test(message.id ?? "");
}

/** The message as a provider takes it. */
export function bodyOf(message: NewMessage): MessageBody {
  const isOwn = (field: string): boolean => OWN_FIELDS.has(field) && !(field === "id" && hasItemId(message));
  return Object.fromEntries(Object.entries(message).filter(([field]) => !isOwn(field)));
}

/** When a message left the conversation, in epoch milliseconds. Infinity if it is still there. */
export function liveUntil({ leftAt, retiredAt }: { leftAt: Date | null; retiredAt: Date | null }): number {
  return (leftAt ?? retiredAt)?.getTime() ?? Infinity;
}

/** A subquery for the ids of a dataset's threads. */
export function threadIdsOf(datasetId: string): SQLWrapper {
  return subquery.select({ id: threads.id }).from(threads).where(eq(threads.datasetId, datasetId));
}
