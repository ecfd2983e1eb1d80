import { and, desc, eq, gte, sql } from "drizzle-orm";
import { checkpointJobs, checkpoints } from "@/db/schema/checkpoints";
import { messages, threads } from "@/db/schema/threads";
import type { Change } from "../datasets/change-dataset";
import { markCheckpointDue } from "./checkpoints/due";
import { standingOn } from "./checkpoints/standing-on";
import { liveMessages } from "./messages/live-messages";

/**
 * Call it after deleting or retiring messages, the first of which was `fromSequence`. Each checkpoint folds in the one
 * before, so all from that point on are dropped, with any summary under way, and rebuilt from what remains.
 */
export async function afterMessagesRemoved(change: Change, threadId: string, fromSequence: number): Promise<void> {
  const { tx } = change;
  const ofThread = eq(checkpoints.threadId, threadId);
  const dropped = await tx
    .delete(checkpoints)
    .where(and(ofThread, gte(checkpoints.toSequence, fromSequence)))
    .returning({ id: checkpoints.id });
  const cancelled = await tx
    .delete(checkpointJobs)
    .where(eq(checkpointJobs.threadId, threadId))
    .returning({ threadId: checkpointJobs.threadId });
  const [latest] = await tx.select().from(checkpoints).where(ofThread).orderBy(desc(checkpoints.toSequence)).limit(1);
  await tx
    .update(threads)
    .set({
      ...standingOn(threadId, latest ?? null, latest?.tokens ?? 0),
      compactedAt: latest?.createdAt ?? null,
      messageCount: sql`(select count(*) from ${messages} where ${liveMessages(threadId)})`,
    })
    .where(eq(threads.id, threadId));
  if (dropped.length + cancelled.length > 0) await markCheckpointDue(change, threadId);
}
