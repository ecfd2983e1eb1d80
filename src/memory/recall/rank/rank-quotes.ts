import type { IndexedMessage, IndexedPassage, IndexedThread } from "@/memory/index/items";
import { comparePassages } from "@/memory/index/passage-store";
import { messageHiddenReason } from "../view/recall-filter";
import { best } from "./best";
import { type FactCandidate, matchOf, Pool, type QuoteCandidate, quoteCandidate } from "./candidate";
import { findMatches } from "./find-matches";
import { admit, isInPeriod, type Ranking, speakerBoost } from "./ranking";

/** How far from a match a message lies, and its share of what the next one gets: a third less each step, and half going back. */
const NEIGHBOURS = [1, 2, 3, 4].flatMap((step) => [
  { step, share: (2 / 3) ** (step - 1) },
  { step: -step, share: (2 / 3) ** (step - 1) / 2 },
]);
const QUESTION_MARKS = "?？؟";
/** A long message that does not match by itself is represented by this many passages, from its start. */
const LEADING_PASSAGES = 3;
/** The score of what has nothing for it but a named speaker or period. */
const NAMED_ONLY = 0.1;
/** How far back a named speaker's latest words are looked for, in messages. */
const MAX_SCANNED = 5000;
/** A passage of fewer tokens is likely to be small talk. */
const FEW_TOKENS = 20;

type Quotes = Pool<IndexedPassage, QuoteCandidate>;

/** Scores the passages that match, that a matching fact rests on, or that were said beside either. */
export function rankQuotes(ranking: Ranking, facts: FactCandidate[]): QuoteCandidate[] {
  const { query, weights } = ranking;
  const quotes: Quotes = new Pool(quoteCandidate);
  addMatches(ranking, quotes);
  for (const fact of facts) addSources(ranking, quotes, fact);
  const seeds = best(quotes.all, Math.ceil(ranking.depth / 2), byScore);
  const threads = threadMatches(seeds);
  addNeighbours(ranking, quotes, seeds);
  addNamed(ranking, quotes);

  for (const quote of quotes.all) {
    const { signals } = quote;
    const { message, text } = quote.passage;
    signals.thread = weights.thread * (threads.get(message.thread) ?? 0);
    signals.speaker = speakerBoost(ranking, message.speaker.name);
    signals.period = isInPeriod(query, message.saidAt) ? weights.period : 0;
    signals.opening = weights.opening / message.sequence;
    signals.question = QUESTION_MARKS.includes(text.charAt(text.length - 1)) ? weights.question : 0;
    const least = signals.speaker + signals.period > 0 ? NAMED_ONLY : 0;
    const evidence = Math.max(least, quote.score + signals.neighbours + signals.thread);
    quote.score =
      evidence * (1 + signals.speaker) * (1 + signals.period) * (1 + signals.opening) * (1 + signals.question);
  }
  return quotes.all;
}

function byScore(a: QuoteCandidate, b: QuoteCandidate): number {
  return b.score - a.score || comparePassages(b.passage, a.passage);
}

function sees(ranking: Ranking, message: IndexedMessage): boolean {
  return messageHiddenReason(ranking.view.filter, message) === null;
}

function isNamed({ query }: Ranking, message: IndexedMessage): boolean {
  if (query.speakers.size > 0 && !query.speakers.has(message.speaker.name)) return false;
  return query.periods.length === 0 || isInPeriod(query, message.saidAt);
}

function addMatches(ranking: Ranking, quotes: Quotes): void {
  const { view, query, weights, depth } = ranking;
  const matches = findMatches(view.index.passages.all, {
    terms: query.topicTerms,
    relatives: weights.relatives,
    vector: query.vector,
    depth,
    allows: ({ message }) => admit(ranking, "quote", message.id, messageHiddenReason(view.filter, message)),
    focus: query.speakers.size + query.periods.length > 0 ? ({ message }) => isNamed(ranking, message) : null,
    compare: comparePassages,
  });
  const names = [...query.speakers.keys()];
  for (const { item, keyword, vector, termMask } of matches) {
    const signs = Number(item.tokens < FEW_TOKENS) + Number(names.some((name) => item.text.includes(name)));
    const quote = quotes.of(item);
    quote.termMask = termMask;
    quote.signals.keyword = weights.keyword * keyword;
    quote.signals.vector = weights.vector * vector * (1 - weights.smallTalk * signs);
    quote.score = matchOf(quote);
  }
}

/** A fact is one more wording of what it rests on, so it is one more key to it. */
function addSources(ranking: Ranking, quotes: Quotes, { fact, score }: FactCandidate): void {
  for (const passage of ranking.view.sources(fact)) {
    if (!sees(ranking, passage.message)) continue;
    const quote = quotes.of(passage);
    quote.signals.linked = Math.max(quote.signals.linked, ranking.weights.factKey * score);
    quote.score = matchOf(quote) + quote.signals.linked;
  }
}

/** How well each thread matches as a whole, from 0 to 1. Cubes let a few good matches outweigh many poor ones. */
function threadMatches(seeds: QuoteCandidate[]): Map<IndexedThread, number> {
  const sums = new Map<IndexedThread, number>();
  let top = 0;
  for (const { passage, score } of seeds) {
    const sum = (sums.get(passage.message.thread) ?? 0) + score * score * score;
    sums.set(passage.message.thread, sum);
    top = Math.max(top, sum);
  }
  for (const [thread, sum] of sums) sums.set(thread, Math.cbrt(sum / top));
  return sums;
}

function addMessage(quotes: Quotes, { passages }: IndexedMessage, fromNeighbour: number): void {
  for (let at = 0; at < Math.min(passages.length, LEADING_PASSAGES); at++) {
    quotes.of(passages[at] as IndexedPassage).signals.neighbours += fromNeighbour;
  }
}

function addNeighbours(ranking: Ranking, quotes: Quotes, seeds: QuoteCandidate[]): void {
  const done = new Set<IndexedMessage>();
  for (const { passage, score } of seeds) {
    const { message } = passage;
    if (done.has(message)) continue;
    done.add(message);
    for (const { step, share } of NEIGHBOURS) {
      const neighbour = message.thread.messages.get(message.sequence + step);
      if (neighbour && sees(ranking, neighbour))
        addMessage(quotes, neighbour, ranking.weights.neighbours * share * score);
    }
  }
}

/** "What did Ana say yesterday?" shares no word with its answer. */
function addNamed(ranking: Ranking, quotes: Quotes): void {
  const { query, view, depth } = ranking;
  const wantsMore = query.speakers.size > 0 && quotes.all.length < depth;
  const periods = query.periods.length === 0 && wantsMore ? [{ from: -Infinity, until: Infinity }] : query.periods;
  for (const { from, until } of periods) {
    let [room, scans] = [depth, MAX_SCANNED];
    for (const message of view.index.passages.timeline.newestFirst(from, until)) {
      if (room === 0 || scans-- === 0) break;
      if (!isNamed(ranking, message) || !sees(ranking, message)) continue;
      addMessage(quotes, message, 0);
      room--;
    }
  }
}
