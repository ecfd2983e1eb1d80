import type { Outcome } from "@/contract/recall";
import type { IndexedFact, IndexedPassage } from "../dataset-index/items";

/** What a score is made of. Each is already weighted. */
export type Signals = {
  keyword: number;
  vector: number;
  entity: number;
  /** From a quote's facts, or from a fact's source or predecessor. */
  linked: number;
  neighbours: number;
  surroundings: number;
  speaker: number;
  period: number;
};

function noSignals(): Signals {
  return { keyword: 0, vector: 0, entity: 0, linked: 0, neighbours: 0, surroundings: 0, speaker: 0, period: 0 };
}

interface Ranked {
  score: number;
  signals: Signals;
  /** A bit for each of the query's terms that it holds. */
  held: number;
  /** Why it is offered room. */
  reason: Extract<Outcome, "matched" | "pinned" | "update" | "newest">;
  /** A later statement that may have replaced it. It is never kept without that one. */
  update: Candidate | null;
}

export interface FactCandidate extends Ranked {
  kind: "fact";
  fact: IndexedFact;
}

export interface QuoteCandidate extends Ranked {
  kind: "quote";
  passage: IndexedPassage;
}

export type Candidate = FactCandidate | QuoteCandidate;

export function factCandidate(fact: IndexedFact, reason: Candidate["reason"]): FactCandidate {
  return { kind: "fact", fact, score: 0, signals: noSignals(), held: 0, reason, update: null };
}

export function quoteCandidate(passage: IndexedPassage, reason: Candidate["reason"]): QuoteCandidate {
  return { kind: "quote", passage, score: 0, signals: noSignals(), held: 0, reason, update: null };
}
