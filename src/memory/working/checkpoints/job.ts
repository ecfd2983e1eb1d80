import { randomUUID } from "node:crypto";
import { and, eq, lte, type SQL } from "drizzle-orm";
import type { Database } from "@/db/database";
import { checkpointJobs, type Draft } from "@/db/schema/checkpoints";
import type { Services } from "@/memory/core/context";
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
