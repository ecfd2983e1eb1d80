import { eq, sql } from "drizzle-orm";
import type { EpisodeStep } from "@/contract/episodes";
import { isSodaError } from "@/contract/errors";
import { describeError } from "@/db/describe-error";
import { preparedOnce } from "@/db/prepared";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { changeDataset } from "@/memory/core/change-dataset";
import type { Services } from "@/memory/core/context";
import { type Attempt, failStep, releaseStep } from "@/memory/episodes/attempt";
import { claimStep, withAttempt } from "@/memory/episodes/claim-step";
import type { EpisodeRow } from "@/memory/episodes/queue";
import { extract } from "@/memory/extraction/extract";
import { judgeStatements } from "@/memory/extraction/judge-statements";
import { summarise } from "@/memory/extraction/summarise";
import { isNotLoaded } from "@/models/waits";
import { type Outcome, STOP, sleepUntil } from "./job";

const STEPS: Record<EpisodeStep, (attempt: Attempt) => Promise<void>> = { summarise, extract, judge: judgeStatements };

type Progress = Pick<EpisodeRow, "datasetId" | "status" | "step" | "dueAt" | "attempt" | "error"> & {
  projectId: string;
};

/** Runs whichever step an episode has reached, if it is due and this process can claim it. */
export async function runEpisodeStep(services: Services, episodeId: string, signal?: AbortSignal): Promise<Outcome> {
  const model = services.models.language();
  const before = await progressOf(services, episodeId);
  if (!model || !before?.dueAt) return STOP;
  try {
    const episode = await changeDataset(services, before.datasetId, (change) => claimStep(change, episodeId));
    if (!episode) {
      // Woken early, or under the lease of a process that may have died, it waits. Otherwise whoever holds the dataset
      // wakes the next episode.
      return before.dueAt > services.now() ? sleepUntil(services, before.dueAt) : STOP;
    }
    await withAttempt(services, { projectId: before.projectId, episode, model, signal }, (attempt) =>
      runAndRecord(attempt, signal),
    );
  } catch (error) {
    // The episode was deleted, requeued or taken over, and whoever did that carries on.
    if (isSodaError(error) && error.code === "not_found") return STOP;
    throw error;
  }
  return outcomeOf(services, await progressOf(services, episodeId));
}

async function runAndRecord(attempt: Attempt, shutdown?: AbortSignal): Promise<void> {
  const { ctx, episode } = attempt;
  try {
    await STEPS[episode.step](attempt);
  } catch (error) {
    if (shutdown?.aborted) return changeDataset(ctx, episode.datasetId, (change) => releaseStep(change, attempt));
    await changeDataset(ctx, episode.datasetId, (change) => failStep(change, attempt, error));
    if (isNotLoaded(error)) return;
    const fields = { episodeId: episode.id, step: episode.step, error: describeError(error) };
    ctx.log.warn(fields, "A step of an episode did not succeed.");
  }
}

function outcomeOf(services: Services, progress: Progress | undefined): Outcome {
  if (!progress?.step || !progress.dueAt || progress.attempt) return STOP;
  if (progress.error === null) return { kind: "continue", step: progress.step };
  const ms = Math.max(progress.dueAt.getTime() - services.now().getTime(), 1);
  return { kind: "retry", ms, reason: progress.error };
}

const progressQuery = preparedOnce((db) => {
  const { datasetId, status, step, dueAt, attempt, error } = episodes;
  return db
    .select({ projectId: datasets.projectId, datasetId, status, step, dueAt, attempt, error })
    .from(episodes)
    .innerJoin(datasets, eq(datasets.id, datasetId))
    .where(eq(episodes.id, sql.placeholder("episodeId")))
    .prepare("episode_progress");
});

async function progressOf({ db }: Services, episodeId: string): Promise<Progress | undefined> {
  const [progress] = await progressQuery(db).execute({ episodeId });
  return progress;
}
