import { and, eq, getTableColumns } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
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

export async function findEpisode(ctx: Context, episodeId: string): Promise<{ row: EpisodeRow; dataset: string }> {
  const [found] = await ctx.db
    .select({ row: episodeColumns, dataset: datasets.name })
    .from(episodes)
    .innerJoin(datasets, eq(datasets.id, episodes.datasetId))
    .where(and(eq(episodes.id, episodeId), reachable(ctx)));
  if (!found) throw episodeNotFound(episodeId);
  return found;
}
