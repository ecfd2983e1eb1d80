import type { RankedEpisode, Recall } from "@/contract/recall";
import { toEpisode } from "@/memory/episodes/find-episode";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import type { Block } from "../block/block";
import { compose, type Request } from "../compose";
import { rankEpisodes, type ScoredEpisode } from "../rank/rank-episodes";
import type { Stopwatch } from "../stopwatch";
import { messageHiddenReason } from "../view/recall-filter";
import type { View } from "../view/view";
import { rawOf } from "./raw";
import { traceOf } from "./trace";

export interface Owner {
  dataset: string;
  projectId: string;
}

export interface Answer {
  recalled: Recall;
  block: Block;
}

export function toRankedEpisode({ episode, score }: ScoredEpisode, owner: Owner): RankedEpisode {
  return { ...toEpisode(episode.row, owner), relevanceScore: score };
}

/** Whether anything that could be recalled still waits for its vector. */
function isBehind({ index, filter }: View): boolean {
  if (index.facts.all.unembedded.size > 0) return true;
  for (const { message } of index.passages.all.unembedded) if (!messageHiddenReason(filter, message)) return true;
  return false;
}

/** All of a recall's answer that needs no model. */
export function answer(index: DatasetIndex, request: Request, owner: Owner, stopwatch: Stopwatch): Answer {
  const { include = [] } = request.options;
  const composition = compose(index, request, stopwatch);
  const { block, ranking } = composition;
  const { episodic } = request.settings;
  const rankedEpisodes = (): ScoredEpisode[] =>
    episodic.enabled ? rankEpisodes(index, ranking.query, request.filter, episodic) : [];
  const episodes = include.includes("episodes") ? rankedEpisodes() : null;
  const recall: Recall = {
    context: block.render(),
    factCount: block.facts.length,
    tokenCount: block.tokens,
    synthesis: null,
    episodes: episodes && {
      episodeCount: episodes.length,
      episodes: episodes.slice(0, episodic.contextEpisodes).map((scored) => toRankedEpisode(scored, owner)),
    },
    ...(include.includes("raw") ? rawOf(ranking.view, block) : { facts: null, groups: null, quotes: null }),
    degraded: request.vector && isBehind(ranking.view) ? ["embeddings_behind"] : [],
    pending: index.pending,
    trace: include.includes("trace") ? traceOf(composition, stopwatch.stageMs) : null,
  };
  stopwatch.lap("render");
  return { recalled: recall, block };
}
