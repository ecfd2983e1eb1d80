import type { FoundEpisodes, SearchEpisodesInput } from "@/contract/recall";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { readIndex } from "@/memory/index/index-cache";
import { toRankedEpisode } from "./answer/answer";
import { embedQuery } from "./query/embed-query";
import { readQuery } from "./query/read-query";
import { trimQuery } from "./query/trim-query";
import { rankEpisodes } from "./rank/rank-episodes";
import { recallFilterOf } from "./view/recall-filter";

/** The episodes that match, best first. Like any list, it covers every scope unless it is given one. */
export async function searchEpisodes(ctx: Context, input: SearchEpisodesInput): Promise<FoundEpisodes> {
  const dataset = await findDataset(ctx, input.dataset);
  if (!dataset) return { episodes: [] };
  const { settings, projectId } = ctx.access;
  const text = trimQuery(input.q);
  const [{ vector }] = await Promise.all([
    embedQuery(ctx, dataset.id, text)(settings.semantic.embedDeadlineMs),
    readIndex(ctx, dataset, () => {}),
  ]);
  return readIndex(ctx, dataset, (index) => {
    const filter = recallFilterOf({ scope: input.scope }, { settings, now: ctx.now() });
    if (input.scope === undefined)
      filter.scopes = [...new Set([...index.episodes.values()].map(({ row }) => row.scope))];
    const ranked = rankEpisodes(index, readQuery(index, text, vector, filter), filter, settings.episodic);
    const best = ranked.filter(({ relevance }) => relevance > 0).slice(0, input.limit);
    return { episodes: best.map((scored) => toRankedEpisode(scored, { dataset: dataset.name, projectId })) };
  });
}
