import { defaultSettings } from "@/contract/settings/settings";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import type { Block as Filled } from "@/memory/recall/block/block";
import { compose } from "@/memory/recall/compose";
import { WEIGHTS, type Weights } from "@/memory/recall/rank/weights";
import { Stopwatch } from "@/memory/recall/stopwatch";
import { recallFilterOf } from "@/memory/recall/view/recall-filter";

export const MAX_TOKENS = 1000;

export type Asking = { text: string; vector: Float32Array | null; weights?: Weights; maxTokens?: number };

/** Ranks and packs as the server does, with default settings. */
export function fillBlock(
  index: DatasetIndex,
  { text, vector, weights = WEIGHTS, maxTokens = MAX_TOKENS }: Asking,
): Filled {
  const settings = defaultSettings;
  const filter = recallFilterOf({}, { settings, now: new Date() });
  return compose(index, { text, vector, options: { maxTokens }, filter, settings }, new Stopwatch(), weights).block;
}
