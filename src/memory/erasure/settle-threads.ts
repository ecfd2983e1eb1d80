import { and, eq, gt, isNull, notExists, sql } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { schedules } from "@/db/schema/schedules";
import { messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import { isInEpisode } from "@/memory/episodes/windows";
import { memorable } from "@/memory/log/live-messages";
import { afterMessagesRemoved, type Removed } from "@/memory/working/after-removal";
import { deleteEpisodes } from "./erase-summaries";
import { messageIdsOf, messagesWhere, type Plan } from "./plan";

/** Calls `settleThread` for each remaining thread that lost a message or a sentence. */
export async function settleThreads(change: Change, plan: Plan): Promise<void> {
  const withheldIds = messageIdsOf(plan.sentences);
  const shortened = withheldIds.length > 0 ? await messagesWhere(change.tx, isAnyOf(messages.id, withheldIds)) : [];
  const deletesMessages = plan.kind === "delete" && plan.threadIds.length === 0;
  for (const { threadId, sequence } of plan.messages.filter(({ isHuman }) => deletesMessages && isHuman)) {
    const deletedHumanSequence = sql`greatest(${threads.deletedHumanSequence}, ${sequence})`;
    // Without its digest the app sends all of its history next, which shows whether that still holds the message.
    await change.tx.update(threads).set({ deletedHumanSequence, historyDigest: null }).where(eq(threads.id, threadId));
  }
  for (const [threadId, changed] of groupBy([...plan.messages, ...shortened], (message) => message.threadId)) {
    if (!plan.threadIds.includes(threadId)) await settleThread(change, threadId, changed);
  }
}

/** Brings a thread's episodes, schedule and checkpoints into line with the messages that it now has. */
export async function settleThread(change: Change, threadId: string, changed: Removed[]): Promise<void> {
  const covered = subquery
    .select({ id: messages.id })
    .from(messages)
    .where(and(memorable(threadId), isInEpisode));
  // These have neither a summary nor a message left to write one from.
  await deleteEpisodes(change, and(eq(episodes.threadId, threadId), isNull(episodes.summary), notExists(covered)));
  const isWaiting = and(memorable(threadId), gt(messages.sequence, schedules.coveredSequence));
  await change.tx
    .update(schedules)
    .set({ waiting: sql`(select count(*) from ${messages} where ${isWaiting})` })
    .where(eq(schedules.threadId, threadId));
  await afterMessagesRemoved(change, threadId, changed);
}
