import type { RecallInput, Trace } from "@/contract/recall";
import type { Settings } from "@/contract/settings/settings";
import { DAY_MS } from "@/contract/time";
import { TRAIT } from "@/memory/core/text/traits/traits";
import type { Block, Section } from "../block/block";
import type { Query } from "../query/read-query";
import type { Candidate, Kind } from "../ranking/candidate";
import type { HiddenReason } from "../view/recall-filter";
import type { View } from "../view/view";

/** One reading of the query, put to one dataset. */
export interface Search {
  view: View;
  query: Query;
  /** How many matches of each kind to start from. */
  depth: number;
  /** The most tokens that the block holds. */
  budget: number;
  settings: Settings["semantic"];
  /** For a trace: the matches that the request may not see, by id. */
  hidden: Map<string, Trace["hidden"][number]> | null;
}

/** One kind of thing that can be recalled. It reads the index only in `find` and `newest`, which never wait. */
export interface Source {
  kind: Kind;
  /** Whether shared datasets are searched for it too. */
  isShared?: boolean;
  /** The most that the block may hold. */
  limit(options: Pick<RecallInput, "limit" | "maxTokens">, settings: Settings["semantic"]): number;
  /** What may bear on the query, with its signals. `found` holds what the sources before it gave. */
  find(search: Search, found: Candidate[]): Candidate[];
  /** For a recall with no query, newest first. */
  newest(search: Search): Candidate[];
  section(block: Block, limit: number): Section;
}

/** How many of the newest items of a kind are offered, in case keywords find nothing and there are no vectors. */
export function recentCount({ asks, speakers }: Query): number {
  if (asks.overview) return 24;
  return asks.personal && speakers.size === 0 ? 8 : 0;
}

/** Without vectors, a query on one of these gets the newest on it: "medication" does not find a drug's name. */
export const GUESSABLE = TRAIT.health | TRAIT.money;

/** People tell of a day's events on that day or in the days after it. */
export const TOLD_WITHIN_MS = 7 * DAY_MS;

export function isInPeriod({ periods }: Query, saidAt: number): boolean {
  return periods.some(({ from, until }) => saidAt >= from && saidAt < until + TOLD_WITHIN_MS);
}

/**
 * Whether something may be seen. If not, it is noted for the trace, unless it is of another scope or was learnt after
 * `asOf`.
 */
export function admit({ hidden }: Search, kind: Kind, id: string, reason: HiddenReason | null): boolean {
  if (reason && reason !== "other_scope" && reason !== "learnt_later") hidden?.set(id, { kind, id, reason });
  return reason === null;
}
