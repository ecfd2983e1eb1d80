import { setTimeout } from "node:timers/promises";
import { and, between, eq, isNotNull, max, min, type SQL, sql } from "drizzle-orm";
import type { EpisodeStatus, ExtractionRequest, ExtractionState } from "@/contract/episodes";
import type { Queryable } from "@/db/database";
import { episodes } from "@/db/schema/episodes";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findThread } from "@/memory/log/find-thread";
import { cutEpisodes, recutUnextracted } from "./cut-episodes";
import { queuedAt, wakeNextEpisode } from "./queue";

const FIRST_POLL_MS = 20;
const SLOWEST_POLL_MS = 250;

/** Makes episodes of all that the thread has waiting, at once, so that later messages cannot put them off. */
export function endThread(ctx: Context, request: ExtractionRequest): Promise<ExtractionState> {
  return extractNow(ctx, request, async () => 0);
}

/**
 * Runs all of a thread's episodes again, with today's model and settings. What is found again adds nothing, what was
 * deleted is not shown to the model, and what is not found again stays.
 */
export function reextractThread(ctx: Context, request: ExtractionRequest): Promise<ExtractionState> {
  return extractNow(ctx, request, async (change) => {
    await recutUnextracted(change, request.threadId);
    const requeued = await change.tx
      .update(episodes)
      .set({ ...queuedAt(change, "summarise"), learnt: false, statements: null, resumeAt: null })
      .where(eq(episodes.threadId, request.threadId))
      .returning({ id: episodes.id });
    await wakeNextEpisode(change);
    return requeued.length;
  });
}

async function extractNow(
  ctx: Context,
  { threadId, wait, timeoutMs }: ExtractionRequest,
  requeue: (change: Change) => Promise<number>,
): Promise<ExtractionState> {
  const { dataset, settings } = await findThread(ctx, threadId);
  const { queued, awaited } = await changeDataset(ctx, dataset.id, async (change) => {
    const requeued = await requeue(change);
    const cut = await cutEpisodes(change, { threadId, maxMessages: settings.episodic.maxMessages, all: true });
    return { queued: requeued + cut, awaited: await awaitedEpisodes(change.tx, threadId) };
  });
  const status = await waitFor(ctx, awaited, wait && ctx.models.language() ? timeoutMs : 0);
  return { threadId, episodeQueued: queued > 0, status };
}

/** How far the extraction of a thread's episodes has got. */
export async function threadExtractionStatus(ctx: Context, threadId: string): Promise<EpisodeStatus> {
  return waitFor(ctx, await awaitedEpisodes(ctx.db, threadId), 0);
}

/** From the thread's first unfinished episode, else its last, to its end as it is now. */
async function awaitedEpisodes(db: Queryable, threadId: string): Promise<SQL | undefined> {
  const ofThread = eq(episodes.threadId, threadId);
  const [range] = await db
    .select({
      firstOpen: sql<number | null>`${min(episodes.fromSequence)} filter (where ${isNotNull(episodes.dueAt)})`,
      lastStart: max(episodes.fromSequence),
      end: max(episodes.toSequence),
    })
    .from(episodes)
    .where(ofThread);
  return and(ofThread, between(episodes.fromSequence, range?.firstOpen ?? range?.lastStart ?? 0, range?.end ?? 0));
}

/** It polls, because the work may run on another instance. */
async function waitFor(ctx: Context, awaited: SQL | undefined, timeoutMs: number): Promise<EpisodeStatus> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.5, SLOWEST_POLL_MS)) {
    const groups = await ctx.db
      .select({ status: episodes.status, dueAt: min(episodes.dueAt) })
      .from(episodes)
      .where(awaited)
      .groupBy(episodes.status);
    const unfinished = (["processing", "pending", "failed"] as const).flatMap((status) =>
      groups.filter((group) => group.status === status),
    )[0];
    if (!unfinished?.dueAt) return unfinished?.status ?? "completed";
    const leftMs = deadline - performance.now();
    const startsInMs = unfinished.status === "pending" ? unfinished.dueAt.getTime() - ctx.now().getTime() : 0;
    if (leftMs <= Math.max(startsInMs, 0)) return unfinished.status;
    await setTimeout(Math.min(pause, leftMs));
  }
}
