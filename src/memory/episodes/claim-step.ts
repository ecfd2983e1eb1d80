import { and, eq } from "drizzle-orm";
import type { EpisodeStep, StepRun } from "@/contract/episodes";
import { episodes } from "@/db/schema/episodes";
import type { Change } from "@/memory/core/change-dataset";
import { modelCall, projectContext, type Services } from "@/memory/core/context";
import { Lease, type LeasedTable } from "@/memory/core/lease";
import { findThread } from "@/memory/log/find-thread";
import type { LanguageModel, Usage } from "@/models/models";
import { type Attempt, type ClaimedEpisode, withRun } from "./attempt";
import { episodeColumns } from "./find-episode";
import { type EpisodeRow, runnable, stamp, wakeNextEpisode } from "./queue";

const STEPS: LeasedTable<typeof episodes> = {
  table: episodes,
  key: episodes.id,
  holder: "attempt",
  expiries: ["dueAt", "heldUntil"],
};

const DIED = "The process stopped answering during this step.";
/** If this many processes in a row die during a step, the step may be the cause, and the episode fails. */
const MOST_DEATHS = 10;

/** Takes the episode's next step, if it is due and no other episode of the dataset is running. */
export async function claimStep(change: Change, episodeId: string): Promise<ClaimedEpisode | null> {
  const { tx, at } = change;
  const isEpisode = eq(episodes.id, episodeId);
  const [row] = await tx
    .select(episodeColumns)
    .from(episodes)
    .where(and(isEpisode, runnable(at)));
  if (!row?.step) return null;

  const steps = row.attempt ? withRun(row, death(row, row.step)) : row.steps;
  if (row.attempt && steps.slice(-MOST_DEATHS).filter((run) => run.error === DIED).length === MOST_DEATHS) {
    const failed = { status: "failed", error: DIED, dueAt: null, attempt: null, heldUntil: null } as const;
    await tx
      .update(episodes)
      .set({ ...failed, steps, ...stamp(change) })
      .where(isEpisode);
    change.emit({ type: "episode.failed", episodeId, threadId: row.threadId });
    await wakeNextEpisode(change);
    return null;
  }

  const lease = new Lease(STEPS, episodeId);
  const claim = {
    status: "processing" as const,
    ...lease.columns(at),
    processingStartedAt: row.processingStartedAt ?? at,
    steps,
    ...stamp(change),
  };
  await tx.update(episodes).set(claim).where(isEpisode);
  return { ...row, ...claim, step: row.step, lease };
}

/** The record of a run whose process died, which shows as an attempt with an expired lease. */
function death(row: EpisodeRow, step: EpisodeStep): StepRun {
  const unknown = { durationMs: 0, model: null, inputTokens: 0, outputTokens: 0 };
  return { step, outcome: "interrupted", startedAt: row.updatedAt.toISOString(), error: DIED, ...unknown };
}

export interface ClaimedStep {
  projectId: string;
  episode: ClaimedEpisode;
  model: LanguageModel;
  signal?: AbortSignal;
}

/** Runs a claimed step and keeps its lease alive, however slow the model. If the claim is lost, the call is aborted. */
export async function withAttempt(
  services: Services,
  { projectId, episode, model, signal }: ClaimedStep,
  run: (attempt: Attempt) => Promise<void>,
): Promise<void> {
  const began = performance.now();
  const ctx = await projectContext(services, projectId);
  const { settings } = await findThread(ctx, episode.threadId);
  const abandon = new AbortController();
  const used: Usage[] = [];
  const attempt: Attempt = {
    ctx,
    episode,
    settings,
    model,
    call: (purpose) => ({
      ...modelCall(ctx, purpose, episode.datasetId),
      abortSignal: abandon.signal,
      onUsage: purpose === "embed" ? undefined : (usage) => used.push(usage),
    }),
    measure: () => ({
      startedAt: episode.updatedAt.toISOString(),
      durationMs: Math.round(performance.now() - began),
      model: used.at(-1)?.model ?? null,
      inputTokens: used.reduce((sum, usage) => sum + usage.inputTokens, 0),
      outputTokens: used.reduce((sum, usage) => sum + usage.outputTokens, 0),
    }),
  };

  const abort = (): void => abandon.abort();
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  try {
    await episode.lease.keepWhile(services, () => run(attempt), abort);
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}
