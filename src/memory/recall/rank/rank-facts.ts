import { compareFacts } from "@/memory/index/fact-store";
import type { IndexedEntity, IndexedFact } from "@/memory/index/items";
import { countBits } from "@/memory/index/sign-planes";
import { shortlistSize } from "@/memory/index/vector-index";
import { type FactCandidate, factCandidate, matchOf, Pool, type QuoteCandidate } from "./candidate";
import { findMatches } from "./find-matches";
import { admit, isInPeriod, type Ranking, speakerBoost } from "./ranking";

/** Of the facts that rest on one passage, the best takes its score, and each other this share of it. */
const SIBLING_SHARE = 0.5;
/** The share of its own score that a fact adds to what it takes from its source. */
const OWN_SHARE = 0.25;
/** A source keeps its own place if it has this share of the best keyword match from words that its facts lack. */
const UNSTATED_MATCH = 0.5;

type Facts = Pool<IndexedFact, FactCandidate>;

/** A superseded fact is still a way to the fact that superseded it. */
function leadsAnywhere(ranking: Ranking, fact: IndexedFact): boolean {
  const { hiddenReason, successors } = ranking.view.visibility(fact);
  return admit(ranking, "fact", fact.id, hiddenReason) || successors.length > 0;
}

/** Scores facts by their own words, and by the entities that they are about. */
export function matchFacts(ranking: Ranking): Facts {
  const { view, query, weights, depth } = ranking;
  const facts: Facts = new Pool(factCandidate);
  if (view.index.facts.all.size === 0) return facts;
  const matches = findMatches(view.index.facts.all, {
    terms: query.terms,
    relatives: weights.relatives,
    vector: query.vector,
    depth,
    allows: (fact) => leadsAnywhere(ranking, fact),
    focus: null,
    compare: compareFacts,
  });
  for (const { item, keyword, vector, termMask } of matches) {
    const candidate = facts.of(item);
    candidate.termMask = termMask;
    candidate.signals.keyword = weights.keyword * keyword;
    candidate.signals.vector = weights.factVector * vector;
  }
  for (const fact of anchoredFacts(ranking)) facts.of(fact).signals.entity = weights.entity;
  for (const candidate of facts.all) candidate.score = matchOf(candidate) + candidate.signals.entity;
  return facts;
}

/** The entities whose vectors are near enough to the query's, nearest first. */
function nearEntities({ view, query, anchors }: Ranking): IndexedEntity[] {
  const { vectors, items } = view.index.entities;
  const { vector } = query;
  if (!vector || !vectors) return [];
  return vectors
    .near(vector)(shortlistSize(vectors.size), () => true)
    .map((docId) => ({ entity: items[docId] as IndexedEntity, cosine: vectors.cosine(vector, docId) }))
    .filter(({ cosine }) => cosine >= anchors.anchorVectorMin)
    .sort((a, b) => b.cosine - a.cosine || (a.entity.id < b.entity.id ? -1 : 1))
    .map(({ entity }) => entity);
}

/** The newest facts about the nearest entities that have any in view. */
function anchoredFacts(ranking: Ranking): IndexedFact[] {
  const anchored: IndexedFact[][] = [];
  for (const { id, mergedInto } of nearEntities(ranking)) {
    const about: IndexedFact[] = [];
    for (const fact of [...ranking.view.index.facts.byEntity.get(mergedInto ?? id)].sort(compareFacts).reverse()) {
      if (leadsAnywhere(ranking, fact) && about.push(fact) === ranking.depth) break;
    }
    if (about.length > 0 && anchored.push(about) === ranking.anchors.anchorVectorTopK) break;
  }
  return anchored.flat();
}

/** Gives each fact its final score, and lowers the quotes that facts stand for. */
export function rankFacts(ranking: Ranking, facts: Facts, quotes: QuoteCandidate[]): FactCandidate[] {
  const { view, query, weights } = ranking;
  if (view.index.facts.all.size === 0) return [];
  for (const candidate of facts.all) {
    const { signals, fact } = candidate;
    signals.speaker = speakerBoost(ranking, fact.subject);
    const began = view.visibility(fact).spans.some((span) => isInPeriod(query, span.validAt));
    signals.period = began || isInPeriod(query, fact.saidAt) ? weights.period : 0;
    candidate.score *= (1 + signals.speaker) * (1 + signals.period);
  }
  for (const quote of quotes) standFor(ranking, facts, quote);
  for (const candidate of facts.all) {
    candidate.score = Math.max(candidate.score, candidate.signals.linked + OWN_SHARE * candidate.score);
  }
  for (const candidate of [...facts.all]) passToSuccessors(ranking, facts, candidate);
  return facts.all.filter(({ fact }) => view.visibility(fact).hiddenReason === null);
}

/** A fact says what its source does in fewer words, and with dates, so it takes its source's place. */
function standFor(ranking: Ranking, facts: Facts, quote: QuoteCandidate): void {
  const { view, weights } = ranking;
  const citing = view
    .citations(quote.passage)
    .filter(({ fact }) => leadsAnywhere(ranking, fact))
    .map(({ fact }) => facts.of(fact));
  if (citing.length === 0) return;
  const top = citing.reduce((a, b) => ((b.score - a.score || compareFacts(b.fact, a.fact)) > 0 ? b : a));
  for (const candidate of citing) {
    candidate.termMask |= quote.termMask;
    candidate.signals.linked = Math.max(
      candidate.signals.linked,
      quote.score * (candidate === top ? 1 : SIBLING_SHARE),
    );
  }
  const { keywords } = view.index.facts.all;
  const unstated = citing.reduce((terms, { fact }) => terms & ~keywords.termMaskOf(fact.docId), quote.termMask);
  const unstatedMatch = unstated && (quote.signals.keyword * countBits(unstated)) / countBits(quote.termMask);
  quote.saysMore = unstated !== 0;
  if (unstatedMatch >= UNSTATED_MATCH) return;
  if (view.visibility(top.fact).hiddenReason === null) quote.statedBy = top;
  quote.score *= weights.restOfSource;
}

/** "Do I still have the Civic?" must find the Model 3. */
function passToSuccessors(ranking: Ranking, facts: Facts, first: FactCandidate): void {
  const { view } = ranking;
  if (view.visibility(first.fact).successors.length === 0) return;
  const reached = new Set([first]);
  for (const candidate of reached) {
    for (const id of view.visibility(candidate.fact).successors) {
      const fact = view.index.facts.all.get(id);
      if (!fact || !leadsAnywhere(ranking, fact)) continue;
      const successor = facts.of(fact);
      const { hiddenReason, outdated } = view.visibility(fact);
      if (hiddenReason === null && !outdated) first.updates.push(successor);
      successor.signals.linked = Math.max(successor.signals.linked, first.score);
      successor.score = Math.max(successor.score, first.score);
      reached.add(successor);
    }
  }
}
