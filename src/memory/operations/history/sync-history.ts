import { and, gt, inArray, ne, or } from "drizzle-orm";
import type { HistoryOptions } from "@/contract/history";
import type { NewMessage } from "@/contract/messages/message";
import { roleOf } from "@/contract/messages/pieces";
import { messages } from "@/db/schema/threads";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { retireMessages } from "@/memory/erasure/remove-messages";
import { contentHashOf } from "@/memory/log/content-hash";
import type { FoundThread } from "@/memory/log/find-thread";
import { contentDigest, findReceipts } from "@/memory/log/receipts";
import { type Appended, appendInChange } from "../threads/add-messages";
import { alignHistory, type Sent } from "./align-history";
import { loadEnds, loadSystemHashes } from "./load-ends";

/** How many of the messages, from the first on, are those that were deleted from the thread after a place. */
async function countDeleted(change: Change, { thread }: FoundThread, sent: Sent[], after: number): Promise<number> {
  if (sent.length === 0 || after >= thread.lastSequence) return 0;
  const digests = sent.map(({ contentHash }) => contentDigest(thread, contentHash));
  let count = 0;
  for (const { digest, sequence } of await findReceipts(change, digests)) {
    if (digest === digests[count] && (sequence ?? 0) > after) count++;
  }
  return count;
}

/**
 * Brings a thread into line with the app's history, in one transaction. System messages have no position, since apps
 * put them ahead of whatever they send: a history with a new one replaces those that it no longer holds.
 */
export function syncHistory(
  ctx: Context,
  found: FoundThread,
  input: HistoryOptions & { messages: NewMessage[] },
): Promise<Appended> {
  const threadId = found.thread.id;
  const history = input.messages.map((message) => ({
    message,
    id: message.id ?? null,
    contentHash: contentHashOf(message),
  }));
  const spoken = history.filter(({ message }) => roleOf(message) !== "system");
  const system = history.filter(({ message }) => roleOf(message) === "system");

  return changeDataset(ctx, found.dataset.id, async (change) => {
    const [ends, standing] = await Promise.all([
      loadEnds(change.tx, threadId, spoken.length),
      system.length > 0 ? loadSystemHashes(change.tx, threadId) : [],
    ]);
    const { newFrom, retireAfter } = alignHistory(spoken, ends, input);
    const newSystem = system.filter((sent) => !standing.some(({ contentHash }) => contentHash === sent.contentHash));
    const dropped = standing.filter((stored) => !system.some(({ contentHash }) => contentHash === stored.contentHash));
    const replaced = newSystem.length > 0 ? dropped.map(({ sequence }) => sequence) : [];

    const leaving = or(
      retireAfter === null ? undefined : and(gt(messages.sequence, retireAfter), ne(messages.role, "system")),
      replaced.length === 0 ? undefined : inArray(messages.sequence, replaced),
    );
    if (leaving) await retireMessages(change, threadId, leaving);
    // The message to which a reply is wanted is being said now, even if it was once deleted.
    const earlier = spoken.slice(newFrom, input.regenerate ? -1 : undefined);
    const deleted = await countDeleted(change, found, earlier, retireAfter ?? ends.tail.at(-1)?.sequence ?? 0);
    const fresh = new Set([...newSystem, ...spoken.slice(newFrom + deleted)]);
    const appended = history.filter((sent) => fresh.has(sent)).map(({ message }) => message);
    return appendInChange(change, found, appended);
  });
}
