import type { RecallInput } from "@/contract/recall";
import type { Settings } from "@/contract/settings/settings";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import type { Room } from "./block/block";
import { type Packed, pack } from "./block/pack";
import { readQuery } from "./query/read-query";
import type { Candidate } from "./rank/candidate";
import { rank } from "./rank/rank";
import type { Ranking } from "./rank/ranking";
import { WEIGHTS, type Weights } from "./rank/weights";
import type { Stopwatch } from "./stopwatch";
import type { RecallFilter } from "./view/recall-filter";
import { View } from "./view/view";

/** The matches of each kind that ranking starts from, unless the block has room for more. */
const MIN_DEPTH = 100;
/** Fewer than any line but the shortest takes, so that there are matches to spare. */
const TOKENS_PER_MATCH = 10;

export interface Request {
  /** The trimmed query. */
  text: string;
  vector: Float32Array | null;
  options: Pick<RecallInput, "limit" | "maxTokens" | "include">;
  filter: RecallFilter;
  settings: Settings;
  /** A cap from outside the request, which leaves the counts in force. */
  tokenCap?: number;
}

export interface Composition extends Packed {
  ranking: Ranking;
  ranked: Candidate[];
}

function roomFor({ options: { limit, maxTokens }, settings: { semantic }, tokenCap = Infinity }: Request): Room {
  if (!semantic.enabled) return { facts: 0, quotes: 0, tokens: 0 };
  if (maxTokens === undefined) {
    return { facts: limit ?? semantic.factsInContext, quotes: semantic.quotesInContext, tokens: tokenCap };
  }
  return { facts: limit ?? Infinity, quotes: Infinity, tokens: Math.min(maxTokens, tokenCap) };
}

function depthFor({ facts, quotes, tokens }: Room): number {
  return Math.max(MIN_DEPTH, Math.ceil(Math.min(2 * Math.max(facts, quotes), tokens / TOKENS_PER_MATCH)));
}

/** Chooses what goes in the block. It is a pure function of the index and the request. */
export function compose(
  index: DatasetIndex,
  request: Request,
  stopwatch: Stopwatch,
  weights: Weights = WEIGHTS,
): Composition {
  const { text, vector, options, filter, settings } = request;
  const query = readQuery(index, text, vector, filter);
  stopwatch.lap("query");
  const room = roomFor(request);
  const ranking: Ranking = {
    view: new View(index, filter, query.periods),
    query,
    weights,
    depth: depthFor(room),
    anchors: settings.semantic,
    hidden: options.include?.includes("trace") ? new Map() : null,
  };
  const ranked = rank(ranking);
  stopwatch.lap("rank");
  const packed = pack(ranking.view, ranked, room);
  stopwatch.lap("pack");
  return { ...packed, ranking, ranked };
}
