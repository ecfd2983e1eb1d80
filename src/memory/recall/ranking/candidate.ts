import type { Outcome, TracedCandidate } from "@/contract/recall";
import type { RankingModel } from "@/memory/core/ranking-model";
import type { Query } from "../query/read-query";
import { noSignals } from "./signals";

export type Kind = TracedCandidate["kind"];
export type Reason = Extract<Outcome, "matched" | "pinned" | "update" | "question" | "newest">;

/** What a source tells of an item. */
export interface Description {
  kind: Kind;
  /** The item's own, so the same in every candidate for it. */
  id: string;
  text: string;
  /** About what its line costs. */
  tokens: number;
  speaker: string;
  saidAt: number;
  /** Bits of `TRAIT`. */
  traits: number;
}

/** Something that may go in the block. It holds all that later steps need, so the index may change once it is made. */
export interface Candidate extends Description {
  /** The reading of the query that found it. */
  query: Query;
  signals: number[];
  /** Whether its signals were made with vectors. */
  hasVector: boolean;
  /** A bit for each of the query's terms that it holds. */
  termMask: number;
  /** How well it matches by itself, as in `Match`. */
  strength: number;
  isScored: boolean;
  /** Whether it is among the newest few of its kind, for a query that is about the user. */
  isRecent: boolean;
  /** The model's, plus the `adjustments`. */
  logOdds: number;
  /** What later stages added, by the name that the trace shows. */
  adjustments: Record<string, number> | null;
  /** Why it is offered room. */
  reason: Reason;
  /** Why a stage ruled it out. */
  dropped: Outcome | null;
  /** What it would mislead without. It is never kept unless they are. */
  companions: { candidate: Candidate; reason: Reason }[];
}

export function candidateOf({ kind, id, text, tokens, speaker, saidAt, traits }: Description, query: Query): Candidate {
  return {
    kind,
    id,
    text,
    tokens,
    speaker,
    saidAt,
    traits,
    query,
    signals: noSignals(),
    hasVector: false,
    termMask: 0,
    strength: 0,
    isScored: false,
    isRecent: false,
    logOdds: -Infinity,
    adjustments: null,
    reason: "matched",
    dropped: null,
    companions: [],
  };
}

export function adjust(candidate: Candidate, name: string, change: number): void {
  if (change === 0) return;
  candidate.adjustments ??= {};
  candidate.adjustments[name] = (candidate.adjustments[name] ?? 0) + change;
  candidate.logOdds += change;
}

export function raiseTo(candidate: Candidate, name: string, logOdds: number): void {
  // One that the model has not scored has nothing else to add up.
  if (!candidate.isScored) Object.assign(candidate, { logOdds, adjustments: { [name]: logOdds } });
  else adjust(candidate, name, Math.max(0, logOdds - candidate.logOdds));
}

/** Of equals, the newer goes first. */
export function bestFirst(a: Candidate, b: Candidate): number {
  return b.logOdds - a.logOdds || b.saidAt - a.saidAt || (a.id < b.id ? 1 : -1);
}

/** What the stages of one recall work from. */
export interface Ranking {
  model: RankingModel;
  /** What scores less is not kept by itself, so a stage need not spend time on it. */
  minScore: number;
  now: number;
}

/** Scores candidates, links them or rules them out. It gives those that go on to the next. */
export type Stage = (candidates: Candidate[], ranking: Ranking) => Candidate[] | Promise<Candidate[]>;
