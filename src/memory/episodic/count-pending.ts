import { and, eq, gt, isNotNull, not, sql } from "drizzle-orm";
import { type Database, rowsOf } from "@/db/database";
import { episodes } from "@/db/schema/episodes";
import { schedules } from "@/db/schema/schedules";

/** How many of a dataset's messages await extraction. It changes only with the dataset's version. */
export async function countPending(db: Database, datasetId: string): Promise<number> {
  const uncut = db
    .select({ total: sql`coalesce(sum(${schedules.waiting}), 0)` })
    .from(schedules)
    .where(and(eq(schedules.datasetId, datasetId), gt(schedules.waiting, 0)));
  const queued = db
    .select({ total: sql`coalesce(sum(${episodes.messageCount}), 0)` })
    .from(episodes)
    .where(and(eq(episodes.datasetId, datasetId), isNotNull(episodes.dueAt), not(episodes.learnt)));
  const [row] = await rowsOf<{ pending: number }>(db, sql`select (${uncut} + ${queued})::int as pending`);
  return row?.pending ?? 0;
}
