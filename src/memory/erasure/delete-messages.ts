import { groupBy } from "@/contract/group-by";
import { isAnyOf } from "@/db/many";
import { tellings } from "@/db/schema/facts";
import { messages } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import { rebuildSummaries } from "@/memory/episodes/rebuild-summaries";
import { keepOutOfHistories, keepOutOfImports } from "@/memory/log/receipts";
import { eraseQueries } from "./erase-queries";
import { forgetTellings } from "./forget-tellings";
import { settleThread } from "./settle-thread";

/** Deletes messages of the changed dataset and what rested on them alone, and has what covered them rebuilt. */
export async function deleteMessages(change: Change, messageIds: string[]): Promise<void> {
  if (messageIds.length === 0) return;
  await forgetTellings(change, isAnyOf(tellings.messageId, messageIds));
  const chosen = isAnyOf(messages.id, messageIds);
  await eraseQueries(change, { messages: chosen });
  await keepOutOfImports(change, chosen);
  await keepOutOfHistories(change, chosen);
  await rebuildSummaries(change, messageIds);
  const deleted = await change.tx
    .delete(messages)
    .where(chosen)
    .returning({ threadId: messages.threadId, sequence: messages.sequence, role: messages.role });
  for (const [threadId, rows] of groupBy(deleted, (message) => message.threadId)) {
    await settleThread(change, threadId, rows);
  }
}
