import { and, desc, eq, inArray, lt, or, type SQL, sql } from "drizzle-orm";
import type { EpisodeList, ListEpisodesInput } from "@/contract/episodes";
import { id } from "@/contract/fields";
import { visibleScopes } from "@/contract/scope";
import { instant } from "@/db/instant";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { subquery } from "@/db/subquery";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { episodeColumns, episodeNotFound, findEpisode, toEpisode } from "./find-episode";

/*
 * Episodes can end at the same instant, and a page can end among them. Its last `endedAt` then counts those that are
 * left in its microseconds: 12:00:00.000002Z as `before` gives the last two that ended at noon, and all that are earlier.
 */
const MAX_TIES = 999;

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
  const onPage = input.before ? await earlierThan(ctx, dataset.id, matching, input.before) : undefined;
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
  const page = rows.slice(0, input.limit).map((row) => toEpisode(row, owner));
  const [last, next] = [page.at(-1), rows[input.limit]];
  if (last && next?.endedAt.toISOString() === last.endedAt) {
    const isLeft = and(matching, eq(episodes.endedAt, next.endedAt), lt(episodes.id, last.episodeId));
    const left = await ctx.db.$count(episodes, isLeft);
    if (left <= MAX_TIES) last.endedAt = last.endedAt.replace("Z", `${String(left).padStart(3, "0")}Z`);
  }
  return { episodes: page, total, hasMore: next !== undefined };
}

function endedBefore(time: string, matching: SQL | undefined): SQL | undefined {
  const at = new Date(time);
  const left = Number(/\.\d{3}(\d{1,3})/.exec(time)?.[1]?.padEnd(3, "0") ?? 0);
  if (left === 0) return lt(episodes.endedAt, at);
  const ties = subquery
    .select({ id: episodes.id })
    .from(episodes)
    .where(and(matching, eq(episodes.endedAt, at)))
    .orderBy(episodes.id)
    .limit(left);
  return or(lt(episodes.endedAt, at), inArray(episodes.id, ties));
}

async function earlierThan(
  ctx: Context,
  datasetId: string,
  matching: SQL | undefined,
  before: string,
): Promise<SQL | undefined> {
  if (!id.safeParse(before).success) return endedBefore(before, matching);
  const { row } = await findEpisode(ctx, before);
  if (row.datasetId !== datasetId) throw episodeNotFound(before);
  return sql`(${episodes.endedAt}, ${episodes.id}) < (${instant(row.endedAt)}, ${row.id}::uuid)`;
}
