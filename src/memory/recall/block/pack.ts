import type { Outcome } from "@/contract/recall";
import { compareFacts } from "@/memory/index/fact-store";
import type { IndexedFact, IndexedPassage } from "@/memory/index/items";
import { type Candidate, factCandidate, type QuoteCandidate, quoteCandidate } from "../rank/candidate";
import { messageHiddenReason } from "../view/recall-filter";
import type { View } from "../view/view";
import { Block, dayOf, type Room } from "./block";

/** Hardly any line is shorter. */
const SHORTEST_LINE_TOKENS = 8;
/** Once this many in a row have not fitted, the block counts as full. */
const MAX_SKIPPED = 12;

export interface Packed {
  block: Block;
  /** What became of each candidate that was offered room, in that order. */
  outcomes: Map<Candidate, Outcome>;
}

export function isKept(outcome: Outcome | undefined): boolean {
  return outcome === "matched" || outcome === "pinned" || outcome === "update" || outcome === "newest";
}

/** Fills the block: pinned facts, then the ranked candidates, then the newest facts and quotes. */
export function pack(view: View, ranked: Candidate[], room: Room): Packed {
  const packer = new Packer(view, room);
  packer.fill(pinnedFacts(view, ranked));
  packer.fill(ranked);
  packer.fill(newest(view, packer.block, ranked));
  return { block: packer.block, outcomes: packer.outcomes };
}

function itemOf(candidate: Candidate): IndexedFact | IndexedPassage {
  return candidate.kind === "fact" ? candidate.fact : candidate.passage;
}

class Packer {
  readonly block: Block;
  readonly outcomes = new Map<Candidate, Outcome>();
  private readonly byItem = new Map<IndexedFact | IndexedPassage, Outcome>();
  private readonly quoted = new Set<string>();

  constructor(
    private readonly view: View,
    private readonly room: Room,
  ) {
    this.block = new Block(view, room);
  }

  fill(candidates: Iterable<Candidate>): void {
    let skipped = 0;
    const hasRoomFor = (kind: Candidate["kind"]): boolean => this.block.hasRoomFor(kind, SHORTEST_LINE_TOKENS);
    if (!hasRoomFor("fact") && !hasRoomFor("quote")) return;
    for (const candidate of candidates) {
      if (!hasRoomFor(candidate.kind)) continue;
      const outcome = this.offer(candidate, candidate.reason);
      if (outcome === "no_room") skipped++;
      else if (isKept(outcome)) skipped = 0;
      if (skipped === MAX_SKIPPED || (!hasRoomFor("fact") && !hasRoomFor("quote"))) return;
    }
  }

  private offer(candidate: Candidate, reason: Candidate["reason"]): Outcome {
    const item = itemOf(candidate);
    const known = this.byItem.get(item);
    if (known) return known;
    // A fact can be dated apart from its source, so updates may lead back here.
    this.byItem.set(item, reason);
    const isUpdateLeftOut = candidate.updates.some(
      (update) => (update.kind === "fact" || this.room.quotes > 0) && this.offer(update, "update") === "no_room",
    );
    const outcome = isUpdateLeftOut ? "no_room" : this.add(candidate, reason);
    this.byItem.set(item, outcome);
    this.outcomes.set(candidate, outcome);
    return outcome;
  }

  private add(candidate: Candidate, reason: Candidate["reason"]): Outcome {
    if (candidate.kind === "quote") return this.addQuote(candidate, reason);
    return this.block.addFact(candidate) ? reason : "no_room";
  }

  private addQuote(candidate: QuoteCandidate, reason: Candidate["reason"]): Outcome {
    const text = this.view.quotable(candidate.passage, candidate.saysMore ? undefined : this.block.stated);
    if (text === "") return this.view.quotable(candidate.passage) === "" ? "superseded" : "stated_by_fact";
    const { message } = candidate.passage;
    const saying = `${dayOf(message)} ${message.speaker.name}\n${text}`;
    if (this.quoted.has(saying)) return "repeated";
    if (!this.block.addQuote(candidate, text)) return "no_room";
    this.quoted.add(saying);
    return reason;
  }
}

/** Those that match the query go first, and the rest from the newest. */
function pinnedFacts(view: View, ranked: Candidate[]): Candidate[] {
  const { pinned } = view.index.facts;
  if (pinned.size === 0) return [];
  const matching = ranked.filter((candidate) => candidate.kind === "fact" && candidate.fact.pinned);
  const all = [...pinned].sort((a, b) => compareFacts(b, a)).map((fact) => factCandidate(fact, "pinned"));
  return [...matching, ...all]
    .filter((candidate) => candidate.kind === "fact" && isCurrent(view, candidate.fact))
    .map((candidate) => Object.assign(candidate, { reason: "pinned" }));
}

function isCurrent(view: View, fact: IndexedFact): boolean {
  const { hiddenReason, outdated } = view.visibility(fact);
  return hiddenReason === null && !outdated;
}

/**
 * Facts and quotes from the newest back. A fact comes before the words that it stands for. What has updates gets in by
 * rank or not at all.
 */
function* newest(view: View, block: Block, ranked: Candidate[]): Generator<Candidate> {
  const updated = new Set(ranked.filter(({ updates }) => updates.length > 0).map(itemOf));
  const { index, filter } = view;
  const facts = index.facts.timeline.newestFirst();
  const messages = index.passages.timeline.newestFirst(filter.since, filter.until);
  let fact = facts.next().value;
  let message = messages.next().value;
  while (fact || message) {
    if (fact && (!message || fact.saidAt >= message.saidAt)) {
      if (view.visibility(fact).hiddenReason === null && !updated.has(fact)) yield factCandidate(fact, "newest");
      fact = block.hasRoomFor("fact", 0) ? facts.next().value : undefined;
    } else if (message) {
      if (!messageHiddenReason(filter, message)) {
        for (const passage of message.passages) if (!updated.has(passage)) yield quoteCandidate(passage, "newest");
      }
      message = block.hasRoomFor("quote", 0) ? messages.next().value : undefined;
    }
  }
}
