import { eq, sql } from "drizzle-orm";
import { checkpointJobs, type Draft } from "@/db/schema/checkpoints";
import { datasets } from "@/db/schema/datasets";
import { threads } from "@/db/schema/threads";
import { type Context, projectContext, type Services } from "@/memory/core/context";
import { type FoundThread, findThread } from "@/memory/log/find-thread";
import { retryAfterOf } from "@/models/waits";
import { isCompacted } from "../prompt/budget";
import { layOut } from "../prompt/lay-out";
import { clearFailure, commitDraft, currentWindow, newDraft, recordFailure } from "./draft";
import { type CheckpointJob, claimIfDue, endJob } from "./job";
import { hasSummariser, keepInBudget, triggerOf } from "./keep-in-budget";
import { softCut } from "./plan-cut";
import { isFinished, summariseNext } from "./summarise";

/** What to do next: nothing, run the step again now, or run it again at `dueAt`. */
export type CheckpointStep = { status: "done" } | { status: "more" } | { status: "later"; dueAt: string };

/** The waits before each further try. After the last, the thread's next trigger starts anew. */
const RETRY_MS = [5000, 20_000, 80_000, 320_000];

async function contextOf(services: Services, threadId: string): Promise<Context | undefined> {
  const [owner] = await services.db
    .select({ projectId: datasets.projectId })
    .from(threads)
    .innerJoin(datasets, eq(datasets.id, threads.datasetId))
    .where(eq(threads.id, threadId));
  return owner && projectContext(services, owner.projectId);
}

async function planDraft(ctx: Context, threadId: string): Promise<Draft | null> {
  const window = await currentWindow(ctx, threadId);
  const { thread, settings } = window.found;
  const { tokens, groups } = layOut(window);
  const trigger = triggerOf(window, tokens);
  if (!trigger) {
    // Correct the thread's running total. It counts a repeated system message each time, and would keep waking this
    // job.
    const promptTokens = sql`${threads.promptTokens} - ${thread.promptTokens - tokens}`;
    await ctx.db.update(threads).set({ promptTokens }).where(eq(threads.id, threadId));
  }
  const cut = trigger && softCut(window, groups, trigger);
  const draft = newDraft(window, cut);
  const isSlight = draft !== null && draft.toSequence - draft.sequence + 1 < settings.compaction.minMessagesToCompress;
  return isSlight && !cut && thread.autoCompactThreshold === null ? null : draft;
}

async function release(services: Services, job: CheckpointJob, waitMs: number, change = {}): Promise<CheckpointStep> {
  const dueAt = new Date(services.now().getTime() + waitMs);
  if (!(await job.lease.release(services.db, { ...change, dueAt }))) return { status: "done" };
  return waitMs > 0 ? { status: "later", dueAt: dueAt.toISOString() } : { status: "more" };
}

async function finish(services: Services, job: CheckpointJob): Promise<CheckpointStep> {
  await endJob(services.db, job);
  return { status: "done" };
}

async function advance(
  ctx: Context,
  found: FoundThread,
  job: CheckpointJob,
  signal?: AbortSignal,
): Promise<CheckpointStep> {
  async function nothingToSummarise(): Promise<CheckpointStep> {
    if (found.thread.compactionError) await clearFailure(ctx.db, job.threadId);
    return finish(ctx, job);
  }
  if (!isCompacted(found)) return nothingToSummarise();
  if (!hasSummariser(ctx, found)) return (await keepInBudget(ctx, found)) ? nothingToSummarise() : release(ctx, job, 0);
  const begun = job.draft ?? (await planDraft(ctx, job.threadId));
  if (!begun) return nothingToSummarise();
  const draft = await summariseNext(ctx, found, begun, signal);
  if (!isFinished(draft)) return release(ctx, job, 0, { draft, failures: 0 });
  await commitDraft(ctx, job, draft);
  // Messages that came in meanwhile may already call for the next one.
  return release(ctx, job, 0);
}

async function retryLater(ctx: Context, job: CheckpointJob, error: unknown): Promise<CheckpointStep> {
  await recordFailure(ctx, job.threadId, error);
  const askedWait = retryAfterOf(error);
  if (askedWait !== undefined) return release(ctx, job, Math.max(1, askedWait));
  const wait = RETRY_MS[job.failures];
  return wait === undefined ? finish(ctx, job) : release(ctx, job, wait, { failures: job.failures + 1 });
}

/**
 * Takes a thread's due checkpoint one step further, with at most one call to a model. It is safe to run twice, or
 * beside itself: progress and failures are kept in Postgres, under a lease.
 */
export async function runCheckpointStep(
  services: Services,
  threadId: string,
  signal?: AbortSignal,
): Promise<CheckpointStep> {
  const job = await claimIfDue(services, threadId);
  if (!job) {
    const [waiting] = await services.db.select().from(checkpointJobs).where(eq(checkpointJobs.threadId, threadId));
    return waiting ? { status: "later", dueAt: waiting.dueAt.toISOString() } : { status: "done" };
  }
  const ctx = await contextOf(services, threadId);
  if (!ctx) return { status: "done" };
  try {
    const found = await findThread(ctx, threadId);
    return await job.lease.keepWhile(ctx, () => advance(ctx, found, job, signal));
  } catch (error) {
    return signal?.aborted ? release(ctx, job, 1) : retryLater(ctx, job, error);
  }
}
