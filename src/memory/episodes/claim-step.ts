import { and, eq } from "drizzle-orm";
import type { EpisodeStep, StepRun } from "@/contract/episodes";
import { newId } from "@/db/columns";
import { episodes } from "@/db/schema/episodes";
import type { Change } from "@/memory/core/change-dataset";
import { leaseEnd } from "@/memory/core/lease";
import { type ClaimedEpisode, withRun } from "./attempt";
import { episodeColumns } from "./find-episode";
import { type EpisodeRow, runnable, stamp, wakeNextEpisode } from "./queue";

const DIED = "The process stopped answering during this step.";
/** A step that outlives this many processes in a row may be what kills them. */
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
    await wakeNextEpisode(change);
    return null;
  }

  const claim = {
    status: "processing" as const,
    attempt: newId(),
    dueAt: leaseEnd(at),
    heldUntil: leaseEnd(at),
    processingStartedAt: row.processingStartedAt ?? at,
    steps,
    ...stamp(change),
  };
  await tx.update(episodes).set(claim).where(isEpisode);
  return { ...row, ...claim, step: row.step };
}

/** The run that left its attempt on the row, and let the lease run out. */
function death(row: EpisodeRow, step: EpisodeStep): StepRun {
  const unknown = { durationMs: 0, model: null, inputTokens: 0, outputTokens: 0 };
  return { step, outcome: "interrupted", startedAt: row.updatedAt.toISOString(), error: DIED, ...unknown };
}
