import { and, desc, eq, gt, gte, sql } from "drizzle-orm";
import { checkpointJobs, checkpoints } from "@/db/schema/checkpoints";
import { type MessageRow, messages, threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import { liveMessages } from "@/memory/log/live-messages";
import { markCheckpointDue } from "./checkpoints/job";
import { columnsAfter } from "./checkpoints/store-checkpoint";

export type Removed = Pick<MessageRow, "sequence" | "role">;

/**
 * Each checkpoint folds in the one before, so all from the first removed message on are dropped, with any summary under
 * way. None holds a system message. Says whether there is something to rebuild.
 */
async function dropCheckpoints({ tx }: Change, threadId: string, removed: Removed[]): Promise<boolean> {
  const summarised = removed.filter(({ role }) => role !== "system");
  if (summarised.length === 0) return false;
  const first = summarised.reduce((lowest, { sequence }) => Math.min(lowest, sequence), Infinity);
  const dropped = await tx
    .delete(checkpoints)
    .where(and(eq(checkpoints.threadId, threadId), gte(checkpoints.toSequence, first)))
    .returning({ id: checkpoints.id });
  const cancelled = await tx
    .delete(checkpointJobs)
    .where(eq(checkpointJobs.threadId, threadId))
    .returning({ threadId: checkpointJobs.threadId });
  return dropped.length + cancelled.length > 0;
}

/** Call it after deleting, retiring or withholding from messages. The checkpoints that covered them are rebuilt from what remains. */
export async function afterMessagesRemoved(change: Change, threadId: string, removed: Removed[]): Promise<void> {
  const { tx } = change;
  const mustRebuild = await dropCheckpoints(change, threadId, removed);
  const ofThread = eq(checkpoints.threadId, threadId);
  const [latest] = await tx.select().from(checkpoints).where(ofThread).orderBy(desc(checkpoints.toSequence)).limit(1);
  // If later messages remain, a reply to the old prompt may still be on its way, as when the model's own tool made this
  // deletion. So the prompt counts as changed from the next message on.
  const first = removed.reduce((lowest, { sequence }) => Math.min(lowest, sequence), removed[0]?.sequence ?? 0);
  const laterMessages = sql`select from ${messages} where ${liveMessages(threadId, gt(messages.sequence, first))}`;
  await tx
    .update(threads)
    .set({
      ...columnsAfter(threadId, latest ?? null, latest?.tokens ?? 0),
      promptChangedSequence: sql`${threads.lastSequence} + (exists (${laterMessages}))::int`,
      // The thread is no longer the history that the app last sent, so its next one is lined up in full.
      historyDigest: null,
      compactedAt: latest?.createdAt ?? null,
      messageCount: sql`(select count(*) from ${messages} where ${liveMessages(threadId)})`,
    })
    .where(eq(threads.id, threadId));
  if (mustRebuild) await markCheckpointDue(change, threadId);
}
