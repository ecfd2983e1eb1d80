import { and, between, eq, gt, inArray, isNull, notExists, sql } from "drizzle-orm";
import { episodes } from "@/db/schema/episodes";
import { tellings } from "@/db/schema/facts";
import { schedules } from "@/db/schema/schedules";
import { messages } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import { wakeNextEpisode } from "@/memory/episodes/queue";
import { markUnlinked } from "@/memory/facts/correct/withdraw";
import { memorable } from "@/memory/log/live-messages";
import { afterMessagesRemoved, type Removed } from "@/memory/working/after-removal";

/** Deletes the thread's episodes that have neither a summary nor a message left to write one from. */
async function dropEmptyEpisodes(change: Change, threadId: string): Promise<void> {
  const isCovered = between(messages.sequence, episodes.fromSequence, episodes.toSequence);
  const covered = subquery
    .select({ id: messages.id })
    .from(messages)
    .where(and(memorable(threadId), isCovered));
  const isEmpty = and(eq(episodes.threadId, threadId), isNull(episodes.summary), notExists(covered));
  const empty = subquery.select({ id: episodes.id }).from(episodes).where(isEmpty);
  await markUnlinked(change, inArray(tellings.episodeId, empty));
  const dropped = await change.tx.delete(episodes).where(isEmpty).returning({ id: episodes.id });
  if (dropped.length > 0) await wakeNextEpisode(change);
}

/** So that recall's `pending` counts only messages that are still there. */
async function recountWaiting({ tx }: Change, threadId: string): Promise<void> {
  const isWaiting = and(memorable(threadId), gt(messages.sequence, schedules.coveredSequence));
  await tx
    .update(schedules)
    .set({ waiting: sql`(select count(*) from ${messages} where ${isWaiting})` })
    .where(eq(schedules.threadId, threadId));
}

/** Brings a thread's episodes, schedule and checkpoints into line after messages were deleted or retired. */
export async function settleThread(change: Change, threadId: string, removed: Removed[]): Promise<void> {
  await dropEmptyEpisodes(change, threadId);
  await recountWaiting(change, threadId);
  await afterMessagesRemoved(change, threadId, removed);
}
