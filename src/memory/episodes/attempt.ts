import type { EpisodeStep, StepRun } from "@/contract/episodes";
import { SodaError } from "@/contract/errors";
import type { Settings } from "@/contract/settings/settings";
import { MINUTE_MS } from "@/contract/time";
import type { Queryable } from "@/db/database";
import { describeError } from "@/db/describe-error";
import { isOutage } from "@/db/outage";
import type { episodes } from "@/db/schema/episodes";
import type { Change } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { type Lease, leaseEnd } from "@/memory/core/lease";
import type { Call, LanguageModel, Purpose } from "@/models/models";
import { obstacleIn, retryAfterOf } from "@/models/waits";
import { type EpisodeRow, type EpisodeUpdate, stamp, wakeNextEpisode } from "./queue";

const KEPT_RUNS = 30;
/** A provider that says "retry in 0s" is not asked again in a tight loop. */
const SHORTEST_WAIT_MS = 1000;
const FIRST_BACKOFF_MS = 10_000;
const LONGEST_BACKOFF_MS = 60 * MINUTE_MS;

/** An episode as it was when a run of its step claimed it. */
export type ClaimedEpisode = EpisodeRow & { step: EpisodeStep; lease: Lease<typeof episodes> };

/** One run of one step. */
export interface Attempt {
  ctx: Context;
  episode: ClaimedEpisode;
  /** The thread's settings. */
  settings: Settings;
  model: LanguageModel;
  call(purpose: Purpose): Call;
  /** The run's time and tokens so far. */
  measure(): Omit<StepRun, "step" | "outcome" | "error">;
}

function later(from: Date, ms: number): Date {
  return new Date(from.getTime() + ms);
}

export function withRun(episode: EpisodeRow, run: StepRun): StepRun[] {
  return [...episode.steps, run].slice(-KEPT_RUNS);
}

/** Throws, which rolls back the transaction, if the episode was deleted, requeued or taken over since the claim. */
export async function updateOwn(db: Queryable, { episode }: Attempt, update: EpisodeUpdate): Promise<void> {
  if (await episode.lease.update(db, update)) return;
  throw new SodaError("not_found", "The episode changed while this step was under way.");
}

async function endAttempt(
  change: Change,
  attempt: Attempt,
  outcome: StepRun["outcome"],
  update: EpisodeUpdate,
): Promise<void> {
  const { episode } = attempt;
  const error = update.error ?? null;
  const steps = withRun(episode, { step: episode.step, outcome, error, ...attempt.measure() });
  await updateOwn(change.tx, attempt, { attempt: null, heldUntil: null, error, steps, ...stamp(change), ...update });
  if (update.status === "completed" || update.status === "failed") {
    change.emit({ type: `episode.${update.status}`, episodeId: episode.id, threadId: episode.threadId });
  }
}

/** Stores a step's result and moves the episode on to `next`, or completes it. */
export async function commitStep(
  change: Change,
  attempt: Attempt,
  next: EpisodeStep | null,
  result: EpisodeUpdate,
): Promise<void> {
  if (next) {
    const heldUntil = leaseEnd(change.at);
    return endAttempt(change, attempt, "done", { ...result, step: next, dueAt: change.at, heldUntil });
  }
  const processingCompletedAt = attempt.episode.processingCompletedAt ?? change.at;
  const completed = { status: "completed", step: null, dueAt: null, learnt: true, processingCompletedAt } as const;
  await endAttempt(change, attempt, "done", { ...result, ...completed });
  await wakeNextEpisode(change);
}

/** Hands the step back untried, for a process that is shutting down. */
export function releaseStep(change: Change, attempt: Attempt): Promise<void> {
  return endAttempt(change, attempt, "interrupted", { status: "pending", dueAt: change.at });
}

/** A tenth of how long the model has been down, so work resumes soon after a short outage, and a long one costs few calls. */
function outageWaitMs({ steps }: EpisodeRow, now: Date): number {
  const firstDown = steps[steps.findLastIndex((run) => run.outcome !== "model_down") + 1];
  const downMs = firstDown ? now.getTime() - Date.parse(firstDown.startedAt) : 0;
  return Math.min(Math.max(downMs / 10, FIRST_BACKOFF_MS), LONGEST_BACKOFF_MS);
}

/** Records why a step did not succeed, and when it is tried again. */
export async function failStep(change: Change, attempt: Attempt, cause: unknown): Promise<void> {
  const error = describeError(cause);
  if (isOutage(cause)) {
    const dueAt = later(change.at, SHORTEST_WAIT_MS);
    return endAttempt(change, attempt, "interrupted", { status: "pending", error, dueAt, heldUntil: dueAt });
  }
  const obstacle = obstacleIn(cause);
  if (obstacle === "model_down") {
    // The others are held only briefly, in case it is this episode's input that brings the model down.
    const waits = {
      dueAt: later(change.at, outageWaitMs(attempt.episode, change.at)),
      heldUntil: later(change.at, FIRST_BACKOFF_MS),
    };
    return endAttempt(change, attempt, obstacle, { status: "pending", error, ...waits });
  }
  const waitMs = retryAfterOf(cause);
  if (waitMs !== undefined) {
    // The dataset's other episodes would meet the same limit, so they wait too.
    const dueAt = later(change.at, Math.max(waitMs, SHORTEST_WAIT_MS));
    return endAttempt(change, attempt, obstacle ?? "rate_limited", {
      status: "pending",
      error,
      dueAt,
      heldUntil: dueAt,
    });
  }
  const { retryCount } = attempt.episode;
  const backoffMs = Math.min(FIRST_BACKOFF_MS * 4 ** retryCount, LONGEST_BACKOFF_MS);
  const next: EpisodeUpdate =
    retryCount < attempt.settings.episodic.maxRetries
      ? { status: "pending", dueAt: later(change.at, backoffMs), retryCount: retryCount + 1 }
      : { status: "failed", dueAt: null };
  await endAttempt(change, attempt, "failed", { ...next, error });
  await wakeNextEpisode(change);
}
