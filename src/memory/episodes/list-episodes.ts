import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import type { EpisodeList, ListEpisodesInput } from "@/contract/episodes";
import { id } from "@/contract/fields";
import { visibleScopes } from "@/contract/scope";
import { instant } from "@/db/instant";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { episodeColumns, episodeNotFound, findEpisode, toEpisode } from "./find-episode";

/** A dataset's episodes, those that ended last first. */
export async function listEpisodes(ctx: Context, input: ListEpisodesInput): Promise<EpisodeList> {
  const dataset = await findDataset(ctx, input.dataset);
  if (!dataset || input.status === "archived") return { episodes: [], total: 0, hasMore: false };
  const matching = and(
    eq(episodes.datasetId, dataset.id),
    input.status === "all" ? undefined : eq(episodes.status, input.status),
    input.threadId ? eq(episodes.threadId, input.threadId) : undefined,
    input.scope ? isAnyOf(episodes.scope, visibleScopes(input.scope)) : undefined,
  );
  const onPage = input.before ? await earlierThan(ctx, dataset.id, input.before) : undefined;
  const [rows, total] = await Promise.all([
    ctx.db
      .select(episodeColumns)
      .from(episodes)
      .where(and(matching, onPage))
      .orderBy(desc(episodes.endedAt), desc(episodes.id))
      .limit(input.limit + 1),
    ctx.db.$count(episodes, matching),
  ]);
  const owner = { dataset: dataset.name, projectId: ctx.access.projectId };
  return {
    episodes: rows.slice(0, input.limit).map((row) => toEpisode(row, owner)),
    total,
    hasMore: rows.length > input.limit,
  };
}

/** Only an id pages exactly, since episodes can end at the same instant. */
async function earlierThan(ctx: Context, datasetId: string, before: string): Promise<SQL> {
  if (!id.safeParse(before).success) return lt(episodes.endedAt, new Date(before));
  const { row } = await findEpisode(ctx, before);
  if (row.datasetId !== datasetId) throw episodeNotFound(before);
  return sql`(${episodes.endedAt}, ${episodes.id}) < (${instant(row.endedAt)}, ${row.id}::uuid)`;
}
