import { and, eq, getTableColumns } from "drizzle-orm";
import type { Episode } from "@/contract/episodes";
import { SodaError } from "@/contract/errors";
import { shownScope } from "@/contract/scope";
import type { Queryable } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import type { Context } from "@/memory/core/context";
import { reachable } from "@/memory/core/find-dataset";
import type { EpisodeRow } from "./queue";

const { embedding: _, ...columns } = getTableColumns(episodes);

/** Every column but the vector. */
export const episodeColumns = columns;

export function episodeNotFound(episodeId: string): SodaError {
  return new SodaError("not_found", `No episode ${episodeId} in this project. Check the id and the API key.`);
}

export async function findEpisode(
  ctx: Context,
  episodeId: string,
  db: Queryable = ctx.db,
): Promise<{ row: EpisodeRow; dataset: string }> {
  const [found] = await db
    .select({ row: episodeColumns, dataset: datasets.name })
    .from(episodes)
    .innerJoin(datasets, eq(datasets.id, episodes.datasetId))
    .where(and(eq(episodes.id, episodeId), reachable(ctx)));
  if (!found) throw episodeNotFound(episodeId);
  return found;
}

/** An episode as callers see it. */
export function toEpisode(row: EpisodeRow, owner: { dataset: string; projectId: string }): Episode {
  const waitsToRetry = row.status === "pending" && row.error !== null;
  return {
    episodeId: row.id,
    threadId: row.threadId,
    dataset: owner.dataset,
    projectId: owner.projectId,
    scope: shownScope(row.scope),
    status: row.status,
    summary: row.summary,
    keyLearnings: row.keyLearnings,
    fromSequence: row.fromSequence,
    toSequence: row.toSequence,
    messageCount: row.messageCount,
    tokenCount: row.tokenCount,
    startedAt: row.startedAt.toISOString(),
    endedAt: row.endedAt.toISOString(),
    processingStartedAt: row.processingStartedAt?.toISOString() ?? null,
    processingCompletedAt: row.processingCompletedAt?.toISOString() ?? null,
    nextStep: row.step,
    nextAttemptAt: waitsToRetry ? (row.dueAt?.toISOString() ?? null) : null,
    error: row.error,
    retryCount: row.retryCount,
    steps: row.steps,
    metadata: null,
    createdAt: row.createdAt.toISOString(),
    updatedAt: row.updatedAt.toISOString(),
  };
}

export async function getEpisode(ctx: Context, episodeId: string): Promise<{ episode: Episode }> {
  const { row, dataset } = await findEpisode(ctx, episodeId);
  return { episode: toEpisode(row, { dataset, projectId: ctx.access.projectId }) };
}
