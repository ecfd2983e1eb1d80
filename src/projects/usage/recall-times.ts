import { and, eq, gte, sql } from "drizzle-orm";
import type { Latency } from "@/contract/inspect/usage";
import { formatDay } from "@/contract/time";
import type { Queryable } from "@/db/database";
import { recallTimes } from "@/db/schema/recalls";

export type Bucket = Omit<typeof recallTimes.$inferSelect, "projectId">;

/** Each bucket is this much wider than the last, so a percentile is within 2.5% of the truth. */
const GROWTH = 1.05;
const SHORTEST_MS = 0.01;

export async function addRecallTimes(
  db: Queryable,
  timed: { projectId: string; at: Date; ms: number }[],
): Promise<void> {
  const rows = timed.map(({ projectId, at, ms }) => ({
    projectId,
    day: formatDay(at),
    bucket: Math.round(Math.log(Math.max(ms, SHORTEST_MS)) / Math.log(GROWTH)),
  }));
  // The order keeps two instances from deadlocking on each other's rows.
  await db.execute(sql`
    insert into recall_times as kept (project_id, day, bucket, recalls)
    select "projectId", day, bucket, count(*)
    from json_to_recordset(${JSON.stringify(rows)}::text::json) as timed ("projectId" uuid, day date, bucket int)
    group by 1, 2, 3 order by 1, 2, 3
    on conflict (project_id, day, bucket) do update set recalls = kept.recalls + excluded.recalls`);
}

/** The quickest first. */
export function readRecallTimes(db: Queryable, projectId: string, fromDay: string): Promise<Bucket[]> {
  return db
    .select()
    .from(recallTimes)
    .where(and(eq(recallTimes.projectId, projectId), gte(recallTimes.day, fromDay)))
    .orderBy(recallTimes.bucket);
}

/** `buckets` come quickest first. Null if there are none. */
export function latencyOf(buckets: Bucket[]): Latency | null {
  const recalls = buckets.reduce((sum, bucket) => sum + bucket.recalls, 0);
  function percentile(share: number): number {
    let seen = 0;
    for (const { bucket, recalls: inBucket } of buckets) {
      seen += inBucket;
      if (seen >= share * recalls) return GROWTH ** bucket;
    }
    return 0;
  }
  return recalls === 0 ? null : { recalls, p50: percentile(0.5), p95: percentile(0.95) };
}
