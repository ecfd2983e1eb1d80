import { and, eq, exists, inArray, isNotNull, lt, lte, not, notExists, or, type SQL } from "drizzle-orm";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { schedules } from "@/db/schema/schedules";
import { messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import type { Context } from "@/memory/core/context";
import { cutoffOf, type MaintenanceTask } from "@/memory/core/maintenance-task";
import { isInEpisode } from "@/memory/episodes/windows";
import { erase } from "@/memory/erasure/apply-plan";
import { messagesWhere, planOf } from "@/memory/erasure/plan";

const MESSAGES_PER_STEP = 1000;

/**
 * A condition on `messages`. An imported message is old when it arrives, so it is spared until its facts have been
 * extracted, or until it has been stored for the whole period.
 */
export function isExpiredMessage(ctx: Context): SQL | null {
  const cutoff = cutoffOf(ctx, ctx.access.settings.retention.messageDays);
  if (!cutoff) return null;
  const cut = subquery
    .select({ id: schedules.threadId })
    .from(schedules)
    .where(and(eq(schedules.threadId, messages.threadId), lte(messages.sequence, schedules.coveredSequence)));

  const unfinished = subquery
    .select({ id: episodes.id })
    .from(episodes)
    .where(and(isInEpisode, not(eq(episodes.status, "completed"))));
  const isSpent = or(
    lt(messages.recordedAt, cutoff),
    eq(messages.memory, "none"),
    isNotNull(messages.retiredAt),
    and(exists(cut), notExists(unfinished)),
  );
  return and(lt(messages.createdAt, cutoff), isSpent) ?? null;
}

function expiredIn(datasetId: string | typeof datasets.id, isExpired: SQL) {
  return subquery
    .select({ id: messages.id })
    .from(messages)
    .innerJoin(threads, eq(threads.id, messages.threadId))
    .where(and(eq(threads.datasetId, datasetId), isExpired));
}

/** Facts and summaries stay. Quotes go with their messages, and so do the checkpoints, which preview them. */
export const expireMessages: MaintenanceTask = {
  name: "messages",
  needed(ctx) {
    const isExpired = isExpiredMessage(ctx);
    return isExpired && exists(expiredIn(datasets.id, isExpired));
  },
  async step(ctx, datasetId) {
    const isExpired = isExpiredMessage(ctx);
    if (!isExpired) return { count: 0, more: false };
    const inBatch = inArray(messages.id, expiredIn(datasetId, isExpired).limit(MESSAGES_PER_STEP));
    const { counts } = await erase(ctx, { datasetId }, async (db) =>
      planOf("expire", datasetId, { messages: await messagesWhere(db, inBatch) }),
    );
    return { count: counts.messages, more: counts.messages === MESSAGES_PER_STEP };
  },
};
