import { eq, lte, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { checkpointJobs } from "@/db/schema/checkpoints";
import { threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { Due, Services } from "@/memory/core/context";

/** Notes that a thread may need a checkpoint, and wakes the pipeline. False if that was already known. */
export async function markCheckpointDue(change: Change, threadId: string): Promise<boolean> {
  const added = await change.tx
    .insert(checkpointJobs)
    .values({ threadId, dueAt: change.at })
    .onConflictDoNothing()
    .returning({ threadId: checkpointJobs.threadId });
  if (added.length > 0) change.wake({ kind: "checkpoint", threadId, datasetId: change.datasetId });
  return added.length > 0;
}

export async function hasCheckpointJob(db: Database, threadId: string): Promise<boolean> {
  return (await db.$count(checkpointJobs, eq(checkpointJobs.threadId, threadId))) > 0;
}

/** For the sweep. Every dataset's longest waiting thread comes before any dataset's second. */
export function dueCheckpoints(services: Services, limit = 100): Promise<Due[]> {
  const { threadId, dueAt } = checkpointJobs;
  return services.db
    .select({ id: threadId, datasetId: threads.datasetId })
    .from(checkpointJobs)
    .innerJoin(threads, eq(threads.id, threadId))
    .where(lte(dueAt, services.now()))
    .orderBy(sql`row_number() over (partition by ${threads.datasetId} order by ${dueAt})`, dueAt)
    .limit(limit);
}
