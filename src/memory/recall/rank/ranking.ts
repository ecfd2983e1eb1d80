import type { Trace } from "@/contract/recall";
import type { Settings } from "@/contract/settings/settings";
import { DAY_MS } from "@/contract/time";
import type { Query } from "../query/read-query";
import type { HiddenReason } from "../view/recall-filter";
import type { View } from "../view/view";
import type { Weights } from "./weights";

/** What every step of one ranking works from. */
export interface Ranking {
  view: View;
  query: Query;
  weights: Weights;
  /** How many matches of each kind to start from. */
  depth: number;
  anchors: Pick<Settings["semantic"], "anchorVectorMin" | "anchorVectorTopK">;
  /** For a trace: the matches that the request may not see, by id. */
  hidden: Map<string, Trace["hidden"][number]> | null;
}

/** People tell of a day's events on that day or in the days after it. */
const TOLD_WITHIN_MS = 7 * DAY_MS;

export function isInPeriod({ periods }: Query, saidAt: number): boolean {
  return periods.some(({ from, until }) => saidAt >= from && saidAt < until + TOLD_WITHIN_MS);
}

/** Whether something may be seen. Not even a trace tells of another scope, or of what was learnt after `asOf`. */
export function admit(
  { hidden }: Ranking,
  kind: "fact" | "quote",
  id: string,
  hiddenReason: HiddenReason | null,
): boolean {
  if (hiddenReason && hiddenReason !== "other_scope" && hiddenReason !== "learnt_later")
    hidden?.set(id, { kind, id, reason: hiddenReason });
  return hiddenReason === null;
}

/** Naming one of two speakers counts for `weights.speaker`, and naming one of many for more. */
export function speakerBoost({ query, weights }: Ranking, name: string): number {
  return weights.speaker * (query.speakers.get(name) ?? 0);
}
