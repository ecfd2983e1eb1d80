import { groupBy } from "@/contract/group-by";
import { keywordsOf, termOf } from "@/memory/core/text/keywords";
import { topicWordsOf } from "@/memory/core/text/languages";
import { isAtPlace } from "../query/read-query";
import { bestFirst, type Candidate, raiseTo, type Stage } from "../ranking/candidate";
import { scoreOf } from "../ranking/model";
import { S } from "../ranking/signals";
import { isQuote, type QuoteCandidate } from "../sources/quote-section";

/** What a list item gains if the query names its place. */
const NAMED_PLACE = 1;
/** A list takes the odds of what led to it, less this for each turn between them. */
const TURN_SINCE = -1;
/** A reply repeats what is known if this share of its terms is, and every number. */
const REPEATED = 0.6;
const MAX_FRESH = 3;
const MAX_REPEAT_TOKENS = 40;
const ASSENT_TOKENS = 4;
/** How many of the best candidates a reply is compared with. */
const COMPARED = 8;

function isReply(candidate: Candidate): candidate is QuoteCandidate {
  return isQuote(candidate) && candidate.passage.message.isAssistant;
}

/** "The second restaurant" is item 2 of the list that matches, though nothing in the item says so. */
export const findNamedItems: Stage = (candidates) => {
  const replies = candidates.filter(isReply);
  const items = replies.filter(({ query, passage }) => query.place !== null && passage.item !== null);
  const quotes = groupBy(items.length > 0 ? candidates.filter(isQuote) : [], ({ passage }) => passage.message.thread);
  const odds = items.map(({ passage: { message } }) =>
    (quotes.get(message.thread) ?? []).reduce((best, { passage, logOdds }) => {
      const since = message.sequence - passage.message.sequence;
      return since < 0 ? best : Math.max(best, logOdds + Math.floor(since / 2) * TURN_SINCE);
    }, -Infinity),
  );
  // "My first job" names no item, so only the likeliest lists are looked into.
  const named = items.flatMap((item, at) =>
    isAtPlace(item.passage, item.query) ? { item, odds: odds[at] as number } : [],
  );
  named.sort((a, b) => b.odds - a.odds || bestFirst(a.item, b.item));
  for (const { item, odds } of named.slice(0, named[0]?.item.query.asks.assistant ? 3 : 2))
    raiseTo(item, "place", odds + NAMED_PLACE);
  return candidates;
};

/** An assistant that is given a block says it back. That adds nothing, and it would outlive a change to what it repeats. */
export const dropRepeats: Stage = (candidates, { minScore }) => {
  const replies = candidates
    .filter(isReply)
    .filter(
      ({ logOdds, tokens, passage }) =>
        tokens <= MAX_REPEAT_TOKENS && passage.item === null && scoreOf(logOdds) >= minScore,
    );
  if (replies.length === 0) return candidates;
  const known = candidates
    .filter(({ signals }) => !signals[S.assistant] && !signals[S.statesNothing])
    .sort(bestFirst)
    .slice(0, COMPARED)
    .map(({ text, saidAt }) => ({ saidAt, terms: keywordsOf(text) }));
  for (const reply of replies) {
    const told = new Set(known.flatMap(({ saidAt, terms }) => (saidAt <= reply.saidAt ? terms : [])));
    const terms = topicWordsOf(reply.text).flatMap(({ word }) => (SAYING_BACK.has(word) ? [] : termOf(word)));
    const fresh = terms.filter((term) => !told.has(term));
    const isRepeat =
      fresh.length <= Math.min(MAX_FRESH, (1 - REPEATED) * terms.length) && !fresh.some((term) => /\d/.test(term));
    // "Makes sense." and "Updated." answer no question.
    const isAssent =
      reply.tokens <= ASSENT_TOKENS &&
      reply.termMask === 0 &&
      !reply.signals[S.questionBefore] &&
      !reply.signals[S.number] &&
      !reply.query.asks.assistant;
    if (isRepeat || isAssent) reply.dropped = "repeated";
  }
  return candidates;
};

/** The words with which an assistant says something back. */
const SAYING_BACK: ReadonlySet<string> = new Set(
  `noted got understood ok okay sure course thanks thank remember recall mentioned told said know mind keep according
  earlier currently you're you've yes right`.split(/\s+/),
);
