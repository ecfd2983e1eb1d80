import { randomUUID } from "node:crypto";
import { and, eq, lte, type SQL, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { checkpointJobs, type Draft } from "@/db/schema/checkpoints";
import { threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { Due, Services } from "@/memory/core/context";
import { leaseEnd, whileLeased } from "@/memory/core/lease";

/** The right to work on a thread's checkpoint. It ends when another takes the job, or messages are removed. */
export interface Claim {
  threadId: string;
  claimId: string;
  failures: number;
  draft: Draft | null;
}

type JobChange = Partial<typeof checkpointJobs.$inferInsert>;

export async function claimIfDue(services: Services, threadId: string): Promise<Claim | undefined> {
  const claimId = randomUUID();
  const [job] = await services.db
    .update(checkpointJobs)
    .set({ claimId, dueAt: leaseEnd(services.now()) })
    .where(and(eq(checkpointJobs.threadId, threadId), lte(checkpointJobs.dueAt, services.now())))
    .returning();
  return job && { ...job, claimId };
}

/** Claims the job whether or not it is due or held, keeping any draft that it has. */
export async function takeOver(services: Services, threadId: string): Promise<Claim> {
  const held = { claimId: randomUUID(), dueAt: leaseEnd(services.now()), failures: 0 };
  const [job] = await services.db
    .insert(checkpointJobs)
    .values({ threadId, ...held })
    .onConflictDoUpdate({ target: checkpointJobs.threadId, set: held })
    .returning({ draft: checkpointJobs.draft });
  return { threadId, ...held, draft: job?.draft ?? null };
}

function isHeld({ threadId, claimId }: Claim): SQL | undefined {
  return and(eq(checkpointJobs.threadId, threadId), eq(checkpointJobs.claimId, claimId));
}

/** False, with nothing written, if the claim has ended. */
export async function updateJob(db: Database, claim: Claim, change: JobChange): Promise<boolean> {
  const updated = await db
    .update(checkpointJobs)
    .set(change)
    .where(isHeld(claim))
    .returning({ id: checkpointJobs.threadId });
  return updated.length > 0;
}

export function whileClaimed<T>({ db, now }: Services, claim: Claim, work: () => Promise<T>): Promise<T> {
  return whileLeased(() => updateJob(db, claim, { dueAt: leaseEnd(now()) }), work);
}

export async function endJob(db: Database, claim: Claim): Promise<void> {
  await db.delete(checkpointJobs).where(isHeld(claim));
}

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
