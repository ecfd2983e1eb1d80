import { eq, lte } from "drizzle-orm";
import type { Database } from "@/db/database";
import { checkpointJobs } from "@/db/schema/checkpoints";
import type { Services } from "../../context";
import type { Change } from "../../datasets/change-dataset";

/** Notes that a thread may need a checkpoint, and wakes the pipeline. False if that was already known. */
export async function markCheckpointDue(change: Change, threadId: string): Promise<boolean> {
  const added = await change.tx
    .insert(checkpointJobs)
    .values({ threadId, dueAt: change.at })
    .onConflictDoNothing()
    .returning({ threadId: checkpointJobs.threadId });
  if (added.length > 0) change.wake({ kind: "checkpoint", threadId });
  return added.length > 0;
}

export async function hasCheckpointJob(db: Database, threadId: string): Promise<boolean> {
  return (await db.$count(checkpointJobs, eq(checkpointJobs.threadId, threadId))) > 0;
}

/** For the sweep: the threads whose checkpoint step should run now, longest waiting first. */
export async function findDueCheckpoints(services: Services, limit = 100): Promise<string[]> {
  const due = await services.db
    .select({ threadId: checkpointJobs.threadId })
    .from(checkpointJobs)
    .where(lte(checkpointJobs.dueAt, services.now()))
    .orderBy(checkpointJobs.dueAt)
    .limit(limit);
  return due.map((job) => job.threadId);
}
