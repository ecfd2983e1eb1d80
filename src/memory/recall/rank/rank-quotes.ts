import type { IndexedMessage, IndexedPassage, IndexedThread } from "../dataset-index/items";
import { comparePassages } from "../dataset-index/passage-store";
import { messageHiding } from "../view/viewpoint";
import { type FactCandidate, type QuoteCandidate, quoteCandidate } from "./candidate";
import { findMatches } from "./find-matches";
import { admit, isInPeriod, type Ranking } from "./ranking";

/** A long message passes its neighbour's match to no more passages than this, from its start. */
const PASSAGES_OF_A_NEIGHBOUR = 3;

class Quotes extends Map<IndexedPassage, QuoteCandidate> {
  of(passage: IndexedPassage): QuoteCandidate {
    const known = this.get(passage);
    if (known) return known;
    const candidate = quoteCandidate(passage, "matched");
    this.set(passage, candidate);
    return candidate;
  }
}

/** Scores the passages that match, that a matching fact rests on, or that were said beside either. */
export function rankQuotes(ranking: Ranking, facts: Iterable<FactCandidate>): QuoteCandidate[] {
  const { query, weights } = ranking;
  const quotes = new Quotes();
  addMatches(ranking, quotes);
  for (const fact of facts) addSources(ranking, quotes, fact);
  const seeds = [...quotes.values()].sort(byScore).slice(0, ranking.depth);
  const surroundings = threadMatches(seeds);
  addNeighbours(ranking, quotes, seeds);
  addPeriods(ranking, quotes);

  for (const quote of quotes.values()) {
    const { signals, passage } = quote;
    signals.surroundings = weights.surroundings * (surroundings.get(passage.message.thread) ?? 0);
    signals.speaker = query.speakers.has(passage.message.speaker) ? weights.speaker : 0;
    signals.period = isInPeriod(query, passage.message.saidAt) ? weights.period : 0;
    const evidence = quote.score + signals.neighbours + signals.surroundings + 0.1 * signals.period;
    quote.score = evidence * (1 + signals.speaker) * (1 + signals.period);
  }
  return [...quotes.values()];
}

function byScore(a: QuoteCandidate, b: QuoteCandidate): number {
  return b.score - a.score || comparePassages(b.passage, a.passage);
}

function sees(ranking: Ranking, message: IndexedMessage): boolean {
  return messageHiding(ranking.view.viewpoint, message) === null;
}

function addMatches(ranking: Ranking, quotes: Quotes): void {
  const { view, query, weights, depth } = ranking;
  const isNamed = ({ message }: IndexedPassage): boolean =>
    (query.speakers.size === 0 || query.speakers.has(message.speaker)) &&
    (query.periods.length === 0 || isInPeriod(query, message.saidAt));
  const matches = findMatches(view.index.passages.all, {
    terms: query.topicTerms,
    vector: query.vector,
    depth,
    allows: ({ message }) => admit(ranking, "quote", message.id, messageHiding(view.viewpoint, message)),
    focus: query.speakers.size + query.periods.length > 0 ? isNamed : null,
    compare: comparePassages,
  });
  for (const { item, keyword, vector, held } of matches) {
    const quote = quotes.of(item);
    quote.held = held;
    quote.signals.keyword = weights.keyword * keyword;
    quote.signals.vector = weights.vector * vector;
    quote.score = quote.signals.keyword + quote.signals.vector;
  }
}

/** A fact is one more wording of what it rests on, so it is one more key to it. */
function addSources(ranking: Ranking, quotes: Quotes, { fact, score }: FactCandidate): void {
  for (const passage of ranking.view.sources(fact)) {
    if (!sees(ranking, passage.message)) continue;
    const quote = quotes.of(passage);
    quote.signals.linked = Math.max(quote.signals.linked, ranking.weights.factKey * score);
    quote.score = quote.signals.keyword + quote.signals.vector + quote.signals.linked;
  }
}

/** How well each thread matches as a whole, from 0 to 1. A few good matches outweigh many poor ones. */
function threadMatches(seeds: QuoteCandidate[]): Map<IndexedThread, number> {
  const squares = new Map<IndexedThread, number>();
  let best = 0;
  for (const { passage, score } of seeds) {
    const sum = (squares.get(passage.message.thread) ?? 0) + score * score;
    squares.set(passage.message.thread, sum);
    best = Math.max(best, sum);
  }
  for (const [thread, sum] of squares) squares.set(thread, best > 0 ? Math.sqrt(sum / best) : 0);
  return squares;
}

function addNeighbours(ranking: Ranking, quotes: Quotes, seeds: QuoteCandidate[]): void {
  function pass(message: IndexedMessage | undefined, score: number): void {
    if (!message || score === 0 || !sees(ranking, message)) return;
    for (const passage of message.passages.slice(0, PASSAGES_OF_A_NEIGHBOUR)) {
      quotes.of(passage).signals.neighbours += score;
    }
  }
  const done = new Set<IndexedMessage>();
  for (const { passage, score } of seeds) {
    const { message } = passage;
    if (done.has(message)) continue;
    done.add(message);
    const { messages } = message.thread;
    for (const [far, share] of ranking.weights.before.entries())
      pass(messages.get(message.sequence + far + 1), share * score);
    for (const [far, share] of ranking.weights.after.entries())
      pass(messages.get(message.sequence - far - 1), share * score);
  }
}

/** "What did I say yesterday?" shares no word with its answer. */
function addPeriods(ranking: Ranking, quotes: Quotes): void {
  const { timeline } = ranking.view.index.passages;
  for (const { from, until } of ranking.query.periods) {
    let room = ranking.depth;
    for (const message of timeline.newestFirst(from, until)) {
      if (!sees(ranking, message)) continue;
      for (const passage of message.passages.slice(0, PASSAGES_OF_A_NEIGHBOUR)) quotes.of(passage);
      if (--room === 0) break;
    }
  }
}
