import { and, between, eq, exists, inArray, isNotNull, lt, lte, not, notExists, or, type SQL } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import { isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { tellings } from "@/db/schema/facts";
import { schedules } from "@/db/schema/schedules";
import { messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { cutoffOf, type MaintenanceTask } from "@/memory/core/maintenance-task";
import { settleThread } from "@/memory/erasure/settle-thread";
import { markUnlinked } from "@/memory/facts/correct/withdraw";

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
  const isCovered = between(messages.sequence, episodes.fromSequence, episodes.toSequence);
  const unfinished = subquery
    .select({ id: episodes.id })
    .from(episodes)
    .where(and(eq(episodes.threadId, messages.threadId), isCovered, not(eq(episodes.status, "completed"))));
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
async function expire(change: Change, isExpired: SQL): Promise<number> {
  const { tx, datasetId } = change;
  const batch = expiredIn(datasetId, isExpired).limit(MESSAGES_PER_STEP);
  const rows = await tx
    .select({ id: messages.id, threadId: messages.threadId, sequence: messages.sequence, role: messages.role })
    .from(messages)
    .where(inArray(messages.id, batch));
  const ids = rows.map(({ id }) => id);
  await markUnlinked(change, isAnyOf(tellings.messageId, ids));
  await tx.delete(messages).where(isAnyOf(messages.id, ids));
  for (const [threadId, gone] of groupBy(rows, (row) => row.threadId)) await settleThread(change, threadId, gone);
  return rows.length;
}

export const expireMessages: MaintenanceTask = {
  name: "messages",
  needed(ctx) {
    const isExpired = isExpiredMessage(ctx);
    return isExpired && exists(expiredIn(datasets.id, isExpired));
  },
  async step(ctx, datasetId) {
    const isExpired = isExpiredMessage(ctx);
    const count = isExpired ? await changeDataset(ctx, datasetId, (change) => expire(change, isExpired)) : 0;
    return { count, more: count === MESSAGES_PER_STEP };
  },
};
