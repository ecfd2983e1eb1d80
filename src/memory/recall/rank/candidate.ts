import type { Outcome } from "@/contract/recall";
import type { IndexedFact, IndexedPassage } from "@/memory/index/items";

/** What a score is made of. Each is already weighted. */
export type Signals = {
  keyword: number;
  vector: number;
  entity: number;
  /** From a quote's facts, or from a fact's source or predecessor. */
  linked: number;
  neighbours: number;
  thread: number;
  opening: number;
  question: number;
  speaker: number;
  period: number;
};

function noSignals(): Signals {
  return {
    keyword: 0,
    vector: 0,
    entity: 0,
    linked: 0,
    neighbours: 0,
    thread: 0,
    opening: 0,
    question: 0,
    speaker: 0,
    period: 0,
  };
}

interface Ranked {
  score: number;
  signals: Signals;
  /** A bit for each of the query's terms that it holds. */
  termMask: number;
  /** Why it is offered room. */
  reason: Extract<Outcome, "matched" | "pinned" | "update" | "newest">;
  /** Later statements that may have replaced it. It is never kept without them. */
  updates: Candidate[];
}

export interface FactCandidate extends Ranked {
  kind: "fact";
  fact: IndexedFact;
}

export interface QuoteCandidate extends Ranked {
  kind: "quote";
  passage: IndexedPassage;
  /** The best of the facts that rest on it, if that takes its place. */
  statedBy: FactCandidate | null;
  /** Whether it holds a term of the query that those facts lack. It is then quoted beside them. */
  saysMore: boolean;
}

export type Candidate = FactCandidate | QuoteCandidate;

export function factCandidate(fact: IndexedFact, reason: Candidate["reason"] = "matched"): FactCandidate {
  return { kind: "fact", fact, score: 0, signals: noSignals(), termMask: 0, reason, updates: [] };
}

export function quoteCandidate(passage: IndexedPassage, reason: Candidate["reason"] = "matched"): QuoteCandidate {
  const signals = noSignals();
  return {
    kind: "quote",
    passage,
    statedBy: null,
    saysMore: false,
    score: 0,
    signals,
    termMask: 0,
    reason,
    updates: [],
  };
}

/** How well it matches by its own words. */
export function matchOf({ signals }: Candidate): number {
  return signals.keyword + signals.vector;
}

/** One candidate for each item, made when it is first asked for. */
export class Pool<Item, Made> {
  readonly all: Made[] = [];
  private readonly byItem = new Map<Item, Made>();

  constructor(private readonly make: (item: Item) => Made) {}

  of(item: Item): Made {
    const known = this.byItem.get(item);
    if (known) return known;
    const made = this.make(item);
    this.byItem.set(item, made);
    this.all.push(made);
    return made;
  }
}
