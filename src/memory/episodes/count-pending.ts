import { type SQL, type SQLWrapper, sql } from "drizzle-orm";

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
