import type { RankedEpisode } from "@/contract/recall";
import type { Settings } from "@/contract/settings/settings";
import { DAY_MS } from "@/contract/time";
import { toEpisode } from "@/memory/episodes/find-episode";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import type { IndexedEpisode } from "@/memory/index/items";
import type { Query } from "../query/read-query";
import { Matches } from "../sources/matches";
import { type RecallFilter, seesEpisode } from "../view/recall-filter";

const DEPTH = 50;

export interface ScoredEpisode {
  episode: IndexedEpisode;
  /** From 0 to 1. */
  relevance: number;
  score: number;
}

export interface Owner {
  dataset: string;
  projectId: string;
}

export function toRankedEpisode({ episode, score }: ScoredEpisode, owner: Owner): RankedEpisode {
  return { ...toEpisode(episode.row, owner), relevanceScore: score };
}

function compareEpisodes(a: IndexedEpisode, b: IndexedEpisode): number {
  return a.row.endedAt.getTime() - b.row.endedAt.getTime() || (a.id < b.id ? -1 : 1);
}

/** Every episode in view, best first by relevance and recency. */
export function rankEpisodes(
  { episodes }: DatasetIndex,
  query: Query,
  filter: RecallFilter,
  { similarityWeight, recencyWeight }: Settings["episodic"],
): ScoredEpisode[] {
  const allows = (episode: IndexedEpisode): boolean => seesEpisode(filter, episode);
  const matches = new Matches(episodes, query);
  const best = matches.best({ depth: DEPTH, allows, compare: compareEpisodes });
  const top = Math.max(...best.map((episode) => matches.of(episode).strength), Number.MIN_VALUE);
  const relevances = new Map(best.map((episode) => [episode, matches.of(episode).strength / top]));
  return [...episodes.values()]
    .filter(allows)
    .map((episode) => {
      const relevance = relevances.get(episode) ?? 0;
      const daysOld = Math.max(0, filter.now - episode.row.endedAt.getTime()) / DAY_MS;
      return { episode, relevance, score: similarityWeight * relevance + recencyWeight / (1 + daysOld) };
    })
    .sort((a, b) => b.score - a.score || compareEpisodes(b.episode, a.episode));
}
