import { SENSITIVE } from "@/memory/core/text/traits/traits";
import { countBits } from "@/memory/index/sign-planes";
import { adjust, bestFirst, raiseTo, type Stage } from "../ranking/candidate";
import { type FactCandidate, isEnded, isFact } from "../sources/fact-section";
import { isQuote, type QuoteCandidate } from "../sources/quote-section";
import { GUESSED } from "./guess";

/** Of the facts that rest on one passage, the best takes its odds. Each other gets less, and far less if it matches less. */
const SIBLING = -1;
const UNMATCHED_SIBLING = -5;
/** What a quote loses if its facts say all of it that matched, and if they say only some. */
const REST_OF_SOURCE = -4.5;
const PARTLY_STATED = -1;
/** The least log-odds of a fact about an entity that is near the query. */
const ANCHORED = -3;
/** What a fact loses once it is over, and how far it then stays below a current value that matches as well. */
const ENDED = -0.5;

/**
 * Gives a fact the score of the quote that it came from, and a successor that of the fact it superseded. Ranks ended
 * facts lower.
 */
export const linkFacts: Stage = (candidates) => {
  const facts = new Map(candidates.filter(isFact).map((fact) => [fact.id, fact]));
  if (facts.size === 0) return candidates;
  const ownOrder = new Map([...facts.values()].sort(bestFirst).map((fact, place) => [fact, place]));
  for (const quote of candidates.filter(isQuote)) {
    const citing = quote.citations.flatMap(({ fact }) => facts.get(fact.id) ?? []);
    standFor(
      quote,
      citing.sort((a, b) => (ownOrder.get(a) as number) - (ownOrder.get(b) as number)),
    );
  }
  for (const fact of facts.values()) if (fact.isAnchored) raiseTo(fact, "entity", ANCHORED);
  for (const fact of facts.values()) passToSuccessors(facts, fact);
  const current = [...facts.values()].filter((fact) => !isOver(fact));
  for (const fact of facts.values()) {
    if (!isOver(fact)) continue;
    const rivals = current.filter(
      (other) => other.fact.topic === fact.fact.topic && (fact.termMask & ~other.termMask) === 0,
    );
    adjust(fact, "ended", Math.min(0, (rivals.sort(bestFirst)[0] ?? fact).logOdds - fact.logOdds) + ENDED);
  }
  return candidates.filter((candidate) => !isFact(candidate) || candidate.visibility.hiddenReason === null);
};

function isOver(fact: FactCandidate): boolean {
  return fact.visibility.outdated || isEnded(fact);
}

/** A fact says what its source does in fewer words, and with dates, so it takes its source's place. */
function standFor(quote: QuoteCandidate, citing: FactCandidate[]): void {
  if (citing.length === 0) return;
  const best = Math.max(...citing.map(({ strength }) => strength));
  for (const [place, fact] of citing.entries()) {
    const lag = place === 0 ? 0 : SIBLING + UNMATCHED_SIBLING * (1 - (best === 0 ? 1 : fact.strength / best));
    raiseTo(fact, "source", quote.logOdds + lag);
  }
  const unstated = citing.reduce(
    (terms, fact) => terms & ~(fact.query === quote.query ? fact.termMask : 0),
    quote.termMask,
  );
  if (unstated !== 0) {
    // It holds a word of the query that its facts lack, so it is quoted beside them.
    quote.citations = quote.citations.map((citation) => ({ ...citation, isStated: false }));
    if (2 * countBits(unstated) >= countBits(quote.termMask)) return;
  }
  const isCurrent = citing.some(({ visibility }) => visibility.hiddenReason === null);
  const factsExplainIt = unstated === 0 && best >= 0.75 * quote.strength;
  const loss = factsExplainIt ? REST_OF_SOURCE : isCurrent ? PARTLY_STATED : 0;
  // There may be no room for its facts, and it is then needed after all.
  quote.isStandby = isCurrent && quote.logOdds > GUESSED && quote.logOdds + loss < GUESSED;
  adjust(quote, "statedByFact", quote.isStandby ? GUESSED - quote.logOdds : loss);
}

/** "Do I still have the Civic?" must find the Model 3. One that brings up a private matter must match by itself. */
function passToSuccessors(facts: Map<string, FactCandidate>, first: FactCandidate): void {
  const reached = new Set([first]);
  const raised = (first.traits | first.query.sensitiveTopics) & SENSITIVE;
  for (const { visibility } of reached) {
    for (const successor of visibility.successors.flatMap((id) => facts.get(id) ?? [])) {
      reached.add(successor);
      if (successor.traits & SENSITIVE && !(successor.traits & raised)) continue;
      const { hiddenReason, outdated } = successor.visibility;
      if (hiddenReason === null && !outdated) first.companions.push({ candidate: successor, reason: "update" });
      raiseTo(successor, "predecessor", first.logOdds);
    }
  }
}
