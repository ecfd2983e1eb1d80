import { and, eq, gt, sql } from "drizzle-orm";
import { schedules } from "@/db/schema/schedules";
import { messages } from "@/db/schema/threads";
import type { Change } from "../datasets/change-dataset";
import { memorable } from "../episodic/cut-episodes";

/** After messages have left a thread, so that recall's `pending` does not count them. */
export async function recountWaiting({ tx }: Change, threadId: string): Promise<void> {
  const isWaiting = and(memorable(threadId), gt(messages.sequence, schedules.coveredSequence));
  await tx
    .update(schedules)
    .set({ waiting: sql`(select count(*) from ${messages} where ${isWaiting})` })
    .where(eq(schedules.threadId, threadId));
}
