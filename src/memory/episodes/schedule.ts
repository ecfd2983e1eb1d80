import { and, eq, gt, not, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { schedules } from "@/db/schema/schedules";
import type { messages } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { FoundThread } from "@/memory/log/find-thread";

/** A new thread makes the dataset's waiting threads due: their user has moved on. */
export async function noteThreadCreated(change: Change): Promise<void> {
  const joined = await change.tx
    .update(schedules)
    .set({ joined: true })
    .where(and(eq(schedules.datasetId, change.datasetId), gt(schedules.waiting, 0), not(schedules.joined)))
    .returning({ threadId: schedules.threadId });
  for (const { threadId } of joined)
    change.wake({ kind: "thread", threadId, datasetId: change.datasetId, dueNow: true });
}

/** Runs in the transaction that appends `rows`, so no message is stored without being scheduled. */
export async function noteMessages(
  change: Change,
  { thread, settings }: FoundThread,
  rows: Pick<typeof messages.$inferSelect, "memory">[],
): Promise<void> {
  const added = rows.filter((row) => row.memory !== "none").length;
  if (added === 0) return;
  const [schedule] = await change.tx
    .insert(schedules)
    .values({ threadId: thread.id, datasetId: change.datasetId, waiting: added, idleSince: change.at })
    .onConflictDoUpdate({
      target: schedules.threadId,
      set: { waiting: sql`${schedules.waiting} + ${added}`, idleSince: change.at },
    })
    .returning({ waiting: schedules.waiting });
  const { autoEpisodeIntervalMs, maxMessages } = settings.episodic;
  if (autoEpisodeIntervalMs === null) return;
  change.wake({
    kind: "thread",
    threadId: thread.id,
    datasetId: change.datasetId,
    dueNow: (schedule?.waiting ?? added) >= maxMessages,
  });
}

/**
 * How many of a dataset's messages await extraction, as an expression that can ride in another query. It changes only
 * with the dataset's version.
 */
export function pendingCount(datasetId: string | SQLWrapper): SQL<number> {
  return sql`(
    (select coalesce(sum(uncut.waiting), 0) from schedules uncut
      where uncut.dataset_id = ${datasetId} and uncut.waiting > 0) +
    (select coalesce(sum(queued.message_count), 0) from episodes queued
      where queued.dataset_id = ${datasetId} and queued.due_at is not null and not queued.learnt)
  )::int`;
}
