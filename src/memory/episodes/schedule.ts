import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { rowsOf } from "@/db/database";
import { schedules } from "@/db/schema/schedules";
import type { Change } from "@/memory/core/change-dataset";
import type { Wake } from "@/memory/core/context";
import type { FoundThread } from "@/memory/log/find-thread";

/** A new thread makes the dataset's waiting threads due: their user has moved on. It returns each one's `id`. */
export function joinWaitingThreads(datasetId: SQL): SQL {
  return sql`update ${schedules} set joined = true, skipped_until = default
    where dataset_id = ${datasetId} and waiting <> 0 and not joined returning thread_id as id`;
}

export function wakesAfterJoining(datasetId: string, threadIds: string[]): Wake[] {
  return threadIds.map((threadId) => ({ kind: "thread", threadId, datasetId, dueNow: true }));
}

export async function noteThreadCreated({ tx, datasetId, wake }: Change): Promise<void> {
  const joined = await rowsOf<{ id: string }>(tx, joinWaitingThreads(sql`${datasetId}`));
  const threadIds = joined.map(({ id }) => id);
  for (const each of wakesAfterJoining(datasetId, threadIds)) wake(each);
}

/**
 * Part of the statement that appends messages, so that none is stored without being scheduled. `added` selects the
 * thread, its dataset, how many of the messages may become long-term memory, and the time.
 */
export function scheduleMessages(added: SQL): SQL {
  return sql`insert into ${schedules} (thread_id, dataset_id, waiting, idle_since) ${added}
    on conflict (thread_id) do update
    set waiting = schedules.waiting + excluded.waiting, idle_since = excluded.idle_since, skipped_until = default
    returning waiting`;
}

/** @param waiting What `scheduleMessages` returned, if it scheduled any. */
export function wakesAfterMessages({ thread, dataset, settings }: FoundThread, waiting: number | null): Wake[] {
  const { autoEpisodeIntervalMs, maxMessages } = settings.episodic;
  if (waiting === null || autoEpisodeIntervalMs === null) return [];
  return [{ kind: "thread", threadId: thread.id, datasetId: dataset.id, dueNow: waiting >= maxMessages }];
}

/**
 * How many of a dataset's messages await extraction, as an expression that can ride in another query. It changes only
 * with the dataset's version.
 */
export function pendingCount(datasetId: string | SQLWrapper): SQL<number> {
  return sql`(
    (select coalesce(sum(uncut.waiting), 0) from schedules uncut
      where uncut.dataset_id = ${datasetId} and uncut.waiting <> 0) +
    (select coalesce(sum(queued.message_count), 0) from episodes queued
      where queued.dataset_id = ${datasetId} and queued.due_at is not null and not queued.learnt)
  )::int`;
}
