import { compareFacts } from "../dataset-index/fact-store";
import type { IndexedFact } from "../dataset-index/items";
import { shortlistSize } from "../dataset-index/vector-index";
import { type FactCandidate, factCandidate, type QuoteCandidate } from "./candidate";
import { findMatches } from "./find-matches";
import { admit, isInPeriod, type Ranking } from "./ranking";

export class Facts extends Map<IndexedFact, FactCandidate> {
  of(fact: IndexedFact): FactCandidate {
    const known = this.get(fact);
    if (known) return known;
    const candidate = factCandidate(fact, "matched");
    this.set(fact, candidate);
    return candidate;
  }
}

/** A superseded fact is still a way to the fact that superseded it. */
function leadsAnywhere(ranking: Ranking, fact: IndexedFact): boolean {
  const { hiding, successors } = ranking.view.standing(fact);
  return admit(ranking, "fact", fact.id, hiding) || successors.length > 0;
}

/** Scores facts by their own words, and by the entities that they are about. */
export function matchFacts(ranking: Ranking): Facts {
  const { view, query, weights, depth } = ranking;
  const facts = new Facts();
  const matches = findMatches(view.index.facts.all, {
    terms: query.topicTerms,
    vector: query.vector,
    depth,
    allows: (fact) => leadsAnywhere(ranking, fact),
    focus: query.speakers.size > 0 ? (fact) => isAboutSpeaker(ranking, fact) : null,
    compare: compareFacts,
  });
  for (const { item, keyword, vector, held } of matches) {
    const candidate = facts.of(item);
    candidate.held = held;
    candidate.signals.keyword = weights.keyword * keyword;
    candidate.signals.vector = weights.vector * vector;
  }
  for (const fact of anchoredFacts(ranking)) facts.of(fact).signals.entity = weights.entity;
  for (const candidate of facts.values()) {
    candidate.score = candidate.signals.keyword + candidate.signals.vector + candidate.signals.entity;
  }
  return facts;
}

/** The newest facts about the entities that are nearest to the query. */
function anchoredFacts(ranking: Ranking): IndexedFact[] {
  const { entities, facts } = ranking.view.index;
  const { vectors } = entities;
  const { vector } = ranking.query;
  if (!vector || !vectors) return [];
  const factsOf = (id: string): IndexedFact[] =>
    [...facts.byEntity.get(id)].filter((fact) => leadsAnywhere(ranking, fact)).sort(compareFacts);
  return vectors
    .near(vector)(shortlistSize(vectors.size), () => true)
    .map((slot) => ({ entity: entities.items[slot], cosine: vectors.cosine(vector, slot) }))
    .flatMap(({ entity, cosine }) => (entity && cosine >= ranking.anchors.anchorVectorMin ? { entity, cosine } : []))
    .sort((a, b) => b.cosine - a.cosine || a.entity.id.localeCompare(b.entity.id))
    .map(({ entity }) => factsOf(entity.mergedInto ?? entity.id).slice(-ranking.depth))
    .filter((about) => about.length > 0)
    .slice(0, ranking.anchors.anchorVectorTopK)
    .flat();
}

function isAboutSpeaker({ query }: Ranking, fact: IndexedFact): boolean {
  const subject = fact.subject.toLowerCase();
  for (const speaker of query.speakers) if (speaker.name.toLowerCase() === subject) return true;
  return false;
}

/** Gives each fact its final score. It stands for its source, so it ranks at least as high. */
export function rankFacts(ranking: Ranking, facts: Facts, quotes: QuoteCandidate[]): FactCandidate[] {
  const { view, query, weights } = ranking;
  for (const candidate of facts.values()) {
    const { signals, fact } = candidate;
    signals.speaker = isAboutSpeaker(ranking, fact) ? weights.speaker : 0;
    const began = view.standing(fact).spans.some((span) => isInPeriod(query, span.validAt));
    signals.period = began || isInPeriod(query, fact.saidAt) ? weights.period : 0;
    candidate.score *= (1 + signals.speaker) * (1 + signals.period);
  }
  for (const quote of quotes) {
    for (const { fact } of view.citations(quote.passage)) {
      if (!leadsAnywhere(ranking, fact)) continue;
      const candidate = facts.of(fact);
      candidate.held |= quote.held;
      candidate.signals.linked = Math.max(candidate.signals.linked, quote.score);
      candidate.score = Math.max(candidate.score, quote.score);
    }
  }
  for (const candidate of [...facts.values()]) passToSuccessors(ranking, facts, candidate);
  return [...facts.values()].filter(({ fact }) => view.standing(fact).hiding === null);
}

/** "Do I still have the Civic?" must find the Model 3. */
function passToSuccessors(ranking: Ranking, facts: Facts, first: FactCandidate): void {
  const { view } = ranking;
  const reached = new Set([first]);
  for (const candidate of reached) {
    for (const id of view.standing(candidate.fact).successors) {
      const fact = view.index.facts.all.get(id);
      if (!fact || !leadsAnywhere(ranking, fact)) continue;
      const successor = facts.of(fact);
      if (view.standing(fact).hiding === null && !view.standing(fact).outdated) first.update = successor;
      successor.signals.linked = Math.max(successor.signals.linked, first.score);
      successor.score = Math.max(successor.score, first.score);
      reached.add(successor);
    }
  }
}
