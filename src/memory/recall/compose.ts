import type { RecallInput } from "@/contract/recall";
import type { Settings } from "@/contract/settings/settings";
import type { Room } from "./block/block";
import { type Packed, pack } from "./block/pack";
import type { DatasetIndex } from "./dataset-index/dataset-index";
import { type Query, readQuery } from "./query/read-query";
import type { Candidate } from "./rank/candidate";
import { rank } from "./rank/rank";
import type { Ranking } from "./rank/ranking";
import { WEIGHTS, type Weights } from "./rank/weights";
import type { Stopwatch } from "./stopwatch";
import { View } from "./view/view";
import type { Viewpoint } from "./view/viewpoint";

/** The matches of each kind that ranking starts from, unless the block has room for more. */
const MIN_DEPTH = 100;
const TOKENS_PER_MATCH = 20;

export interface Request {
  /** The trimmed query. */
  text: string;
  vector: Float32Array | null;
  options: Pick<RecallInput, "limit" | "maxTokens" | "include">;
  viewpoint: Viewpoint;
  settings: Settings;
  /** A cap from outside the request, which leaves the counts in force. */
  tokenCap?: number;
}

export interface Composition extends Packed {
  ranking: Ranking;
  ranked: Candidate[];
}

function roomFor({ options: { limit, maxTokens }, settings: { semantic }, tokenCap = Infinity }: Request): Room {
  if (maxTokens === undefined) {
    return { facts: limit ?? semantic.factsInContext, quotes: semantic.quotesInContext, tokens: tokenCap };
  }
  return { facts: limit ?? Infinity, quotes: Infinity, tokens: Math.min(maxTokens, tokenCap) };
}

/** Chooses what goes in the block. It is a pure function of the index and the request. */
export function compose(
  index: DatasetIndex,
  request: Request,
  stopwatch: Stopwatch,
  weights: Weights = WEIGHTS,
): Composition {
  const { text, vector, options, viewpoint, settings } = request;
  const query: Query = readQuery(index, text, vector, viewpoint.validAt?.(0) ?? viewpoint.now);
  stopwatch.lap("query");
  const ranking: Ranking = {
    view: new View(index, viewpoint, query.periods),
    query,
    weights,
    depth: Math.max(MIN_DEPTH, Math.ceil((options.maxTokens ?? 0) / TOKENS_PER_MATCH)),
    anchors: settings.semantic,
    hidden: options.include?.includes("trace") ? new Map() : null,
  };
  const ranked = rank(ranking);
  stopwatch.lap("rank");
  const packed = pack(ranking.view, ranked, roomFor(request));
  stopwatch.lap("pack");
  return { ...packed, ranking, ranked };
}
