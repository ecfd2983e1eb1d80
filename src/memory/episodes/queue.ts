import { and, eq, gt, lte, ne, notExists, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { EpisodeStep, StepRun } from "@/contract/episodes";
import { episodes } from "@/db/schema/episodes";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import type { Due, Services } from "@/memory/core/context";

export type EpisodeRow = Omit<typeof episodes.$inferSelect, "embedding">;
export type EpisodeUpdate = Partial<typeof episodes.$inferInsert>;

/** How the latest run of one of an episode's steps ended. */
export const lastOutcome = sql<StepRun["outcome"]>`${episodes.steps} -> -1 ->> 'outcome'`;

/** The columns to set with every change to an episode. */
export function stamp(change: Change): { version: number; updatedAt: Date } {
  return { version: change.version, updatedAt: change.at };
}

/**
 * The columns that queue an episode at `step`, with its retries reset. A run that is under way can no longer commit.
 */
export function queuedAt(change: Change, step: EpisodeStep) {
  return {
    status: "pending",
    step,
    dueAt: change.at,
    attempt: null,
    heldUntil: null,
    error: null,
    retryCount: 0,
    ...stamp(change),
  } satisfies EpisodeUpdate;
}

/** Due, and not kept waiting by another episode of its dataset. */
export function runnable(now: Date): SQL | undefined {
  const other = alias(episodes, "other");
  const holders = subquery
    .select({ one: sql`1` })
    .from(other)
    .where(and(eq(other.datasetId, episodes.datasetId), ne(other.id, episodes.id), gt(other.heldUntil, now)));
  return and(lte(episodes.dueAt, now), notExists(holders));
}

const FIRST_COME = [episodes.createdAt, episodes.fromSequence];

/** Wakes the dataset's next episode, which in turn wakes the one after. So a backlog takes one place in any queue. */
export async function wakeNextEpisode(change: Change): Promise<void> {
  const [next] = await change.tx
    .select({ id: episodes.id })
    .from(episodes)
    .where(and(eq(episodes.datasetId, change.datasetId), runnable(change.at)))
    .orderBy(...FIRST_COME)
    .limit(1);
  if (next) change.wake({ kind: "episode", episodeId: next.id });
}

/** The next episode of each dataset that has one, those that have waited longest first. */
export async function dueEpisodes(services: Services, limit: number): Promise<Due[]> {
  if (!services.models.language()) return [];
  const heads = services.db
    .selectDistinctOn([episodes.datasetId], { id: episodes.id, dueAt: episodes.dueAt })
    .from(episodes)
    .where(runnable(services.now()))
    .orderBy(episodes.datasetId, ...FIRST_COME)
    .as("heads");
  return services.db.select({ id: heads.id }).from(heads).orderBy(heads.dueAt).limit(limit);
}
