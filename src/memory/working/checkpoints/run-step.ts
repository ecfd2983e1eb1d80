import { eq, sql } from "drizzle-orm";
import { isSodaError } from "@/contract/errors";
import { checkpointJobs, type Draft } from "@/db/schema/checkpoints";
import { datasets } from "@/db/schema/datasets";
import { threads } from "@/db/schema/threads";
import type { Context, Services } from "@/memory/core/context";
import { type FoundThread, findThread } from "@/memory/log/find-thread";
import { fullAccess } from "@/projects/projects";
import { isCompacted } from "../prompt/budget";
import { layOut } from "../prompt/lay-out";
import { commitDraft, currentWindow, newDraft, recordFailure } from "./draft";
import { type Claim, claimIfDue, endJob, updateJob, whileClaimed } from "./job";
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
  return owner && { ...services, access: await fullAccess(services.db, owner.projectId) };
}

async function planDraft(ctx: Context, threadId: string): Promise<Draft | null> {
  const window = await currentWindow(ctx, threadId);
  const { thread, settings } = window.found;
  const { tokens, groups } = layOut(window);
  const trigger = triggerOf(window, tokens);
  if (!trigger) {
    // Writes count each repeat of a system message, and would otherwise keep waking the pipeline.
    const promptTokens = sql`${threads.promptTokens} - ${thread.promptTokens - tokens}`;
    await ctx.db.update(threads).set({ promptTokens }).where(eq(threads.id, threadId));
  }
  const cut = trigger && softCut(window, groups, trigger);
  const draft = newDraft(window, cut);
  const isSlight = draft !== null && draft.toSequence - draft.sequence + 1 < settings.compaction.minMessagesToCompress;
  return isSlight && !cut && thread.autoCompactThreshold === null ? null : draft;
}

async function release(services: Services, claim: Claim, waitMs: number, change = {}): Promise<CheckpointStep> {
  const dueAt = new Date(services.now().getTime() + waitMs);
  if (!(await updateJob(services.db, claim, { ...change, dueAt, claimId: null }))) return { status: "done" };
  return waitMs > 0 ? { status: "later", dueAt: dueAt.toISOString() } : { status: "more" };
}

async function finish(services: Services, claim: Claim): Promise<CheckpointStep> {
  await endJob(services.db, claim);
  return { status: "done" };
}

async function advance(ctx: Context, found: FoundThread, claim: Claim, signal?: AbortSignal): Promise<CheckpointStep> {
  if (!isCompacted(found)) return finish(ctx, claim);
  if (!hasSummariser(ctx, found)) return (await keepInBudget(ctx, found)) ? finish(ctx, claim) : release(ctx, claim, 0);
  const begun = claim.draft ?? (await planDraft(ctx, claim.threadId));
  if (!begun) return finish(ctx, claim);
  const draft = await summariseNext(ctx, found, begun, signal);
  if (!isFinished(draft)) return release(ctx, claim, 0, { draft, failures: 0 });
  await commitDraft(ctx, claim, draft);
  // Messages that came in meanwhile may already call for the next one.
  return release(ctx, claim, 0);
}

async function retryLater(ctx: Context, claim: Claim, error: unknown): Promise<CheckpointStep> {
  await recordFailure(ctx, claim.threadId, error);
  const askedWait = isSodaError(error) ? error.details.retryAfterMs : undefined;
  if (askedWait !== undefined) return release(ctx, claim, Math.max(1, askedWait));
  const wait = RETRY_MS[claim.failures];
  return wait === undefined ? finish(ctx, claim) : release(ctx, claim, wait, { failures: claim.failures + 1 });
}

/**
 * Takes a thread's due checkpoint one step further, with at most one call to a model. It is safe to run twice, or
 * beside itself: progress and failures are kept in Postgres, under a claim.
 */
export async function runCheckpointStep(
  services: Services,
  threadId: string,
  signal?: AbortSignal,
): Promise<CheckpointStep> {
  const claim = await claimIfDue(services, threadId);
  if (!claim) {
    const [job] = await services.db.select().from(checkpointJobs).where(eq(checkpointJobs.threadId, threadId));
    return job ? { status: "later", dueAt: job.dueAt.toISOString() } : { status: "done" };
  }
  const ctx = await contextOf(services, threadId);
  if (!ctx) return { status: "done" };
  try {
    const found = await findThread(ctx, threadId);
    return await whileClaimed(ctx, claim, () => advance(ctx, found, claim, signal));
  } catch (error) {
    return signal?.aborted ? release(ctx, claim, 1) : retryLater(ctx, claim, error);
  }
}
