import { groupBy } from "@/contract/group-by";
import { CUES } from "@/memory/core/text/cues";
import { topicWordsOf } from "@/memory/core/text/languages";
import { isPleasantry, onlyAsks, SENSITIVE, sensitiveTraitsOf, TRAIT } from "@/memory/core/text/traits/traits";
import { countBits } from "@/memory/index/sign-planes";
import { greater, NO_LIKENESS } from "../query/sensitive-topics";
import { adjust, type Candidate, type Stage } from "../ranking/candidate";
import { scoreOf } from "../ranking/model";
import { S } from "../ranking/signals";
import { isNote } from "../sources/note-section";
import { sensitiveTopicsOfNote } from "../sources/notes";
import { inOrderSaid, isQuote, type QuoteCandidate } from "../sources/quote-section";
import { GUESSABLE } from "../sources/source";
import { mayBeUpdate } from "./companions";

/** What "Thanks" or "any dinner ideas?" loses, beyond what the model takes. */
const STATES_NOTHING = -2;
/** One short question, with no number in it. */
const BARE_QUESTION = /^[^.!\d。]*[?？]$/;
const BARE_QUESTION_TOKENS = 10;
/** With less nearness, and no word in common, a message does not match by itself. */
const UNRELATED_NEARNESS = 0.15;
/** What a sensitive item loses unless it matches clearly by itself. Odds on its neighbours never outweigh it. */
const UNCLEAR = -10;
/** What an item loses if only its vector says that it is sensitive. That is less sure, so the loss grows with the likeness. */
const ALIKE = { from: 0.35, to: 0.55, change: -2 };
/** A clear match has this nearness or coverage, and this share of the best strength. It needs less if the query is itself about something sensitive. */
const CLEAR = { nearness: 0.42, coverage: 0.45, share: 0.4 };
const CLEAR_IF_ASKED = { nearness: 0.18, coverage: 0.2, share: 0 };
/** So long a query that no text covers much of it can still match clearly: these log-odds are enough. */
const SURE = -2;
/** One password is much like another, so a secret must also be nearly the best match. */
const NEARLY_BEST = 0.75;
/** A word of this rarity names a subject by itself, as "physio" does. */
const RARE = 0.7;
/** Conditions that a question on food needs, though it does not name them. */
const BEARS_ON_FOOD = /diab[eéè]t|c(?:o?e|œ)l[ií]a|zöliak|all?[eé]rg|intol[eé]ran/i;

/** How many of its topic words the query lacks. */
function newWordsIn({ text, termMask }: QuoteCandidate): number {
  return topicWordsOf(text).length - countBits(termMask);
}

/** The same request, made before, tells only that it was made. A query about the past may be after just that. */
function repeatsQuery(quote: QuoteCandidate): boolean {
  const { asks } = quote.query;
  if (quote.termMask === 0 || quote.signals[S.period]) return false;
  if (!asks.past) return newWordsIn(quote) <= 1;
  return !asks.ofTalk && !asks.assistant && !asks.when && !asks.amount && newWordsIn(quote) <= 0;
}

/**
 * "Suggest a snack for my train ride" tells of a train ride in passing. That counts for a query on trains. To any other
 * it is a bare request, which what was said beside it must not lift into the block.
 */
function discountRequest(quote: QuoteCandidate): void {
  const { text, termMask, hasVector, signals, query } = quote;
  if (signals[S.assistant] || signals[S.period]) return;
  if (termMask === 0) {
    const isUnrelated = hasVector && (signals[S.vector] as number) / 2 < UNRELATED_NEARNESS;
    if (isUnrelated && onlyAsks(text)) adjust(quote, "smallTalk", STATES_NOTHING);
  } else if (!query.asks.past && onlyAsks(text) && newWordsIn(quote) <= 0) quote.dropped = "repeated";
}

/** A message that states nothing does not compete with one that does, unless it answers a question. */
export const discountSmallTalk: Stage = (candidates, { minScore }) => {
  for (const quote of candidates.filter(isQuote)) {
    const { text, traits, tokens, question } = quote;
    if (question) continue;
    const isBareQuestion = traits === 0 && tokens <= BARE_QUESTION_TOKENS && BARE_QUESTION.test(text);
    if (!(traits & TRAIT.statesNothing || isBareQuestion)) {
      if (traits === 0 && scoreOf(quote.logOdds) >= minScore) discountRequest(quote);
      continue;
    }
    adjust(quote, "smallTalk", STATES_NOTHING);
    if (scoreOf(quote.logOdds) < minScore) continue;
    if (quote.termMask === 0 && minScore > 0 && isPleasantry(text)) quote.dropped = "low_score";
    if (repeatsQuery(quote)) quote.dropped = "repeated";
  }
  return candidates;
};

/** The same words on another day add nothing, unless the query counts or asks when. */
export const dropDuplicates: Stage = (candidates, { minScore }) => {
  const shown = candidates.filter(isQuote).filter(({ logOdds }) => scoreOf(logOdds) >= minScore);
  // "Yes" to one question is no repeat of "Yes" to another.
  const sayingOf = ({ speaker, text, question }: QuoteCandidate): string =>
    `${speaker}\n${text}\n${CUES.answer.test(text) && question?.text}`;
  for (const same of groupBy(shown, sayingOf).values()) {
    const { asks, periods } = (same[0] as Candidate).query;
    if (asks.amount || asks.when || asks.past || periods.length > 0 || minScore === 0) continue;
    for (const quote of same.sort(inOrderSaid).slice(0, -1)) quote.dropped = "repeated";
  }
  return candidates;
};

/** With those of what it follows on from, and of the question that it is shown with. */
function sensitiveTopicsIn(candidate: Candidate): number {
  if (isNote(candidate)) return sensitiveTopicsOfNote(candidate);
  if (!isQuote(candidate)) return candidate.traits & SENSITIVE;
  const own = candidate.passage.message.isAssistant ? sensitiveTraitsOf(candidate.text) : candidate.traits;
  return (
    (own | candidate.traitsBefore | (candidate.question ? sensitiveTraitsOf(candidate.question.text) : 0)) & SENSITIVE
  );
}

/** @param best The highest strength of any candidate. */
function matchesClearly(
  { signals, query, strength, hasVector, logOdds, termMask, text, traits }: Candidate,
  topics: number,
  best: number,
): boolean {
  // A fact that is only flagged as sensitive has every topic.
  const isSecret = (topics & TRAIT.secret) !== 0 && topics !== SENSITIVE;
  const isAsked = (query.sensitiveTopics & topics) !== 0;
  const isOfOwnLife = (query.asks.ofSelf || query.asks.past) && !query.asks.advice;
  const coverage = signals[S.coverage] as number;
  if (!isSecret && query.asks.food && BEARS_ON_FOOD.test(text)) return true;
  // One shared word lifts the cosine too, yet "Recommend something on Netflix" is not after its password.
  const isByOneWord = countBits(termMask) === 1 && coverage < 1 && !(traits & TRAIT.preference);
  if (isByOneWord && !isAsked && !isOfOwnLife && !signals[S.assistantAsked]) return false;
  const holdsRarest = termMask !== 0 && query.terms.every(({ rarity }) => rarity <= (signals[S.rarestTerm] as number));
  if (!isSecret && isOfOwnLife && holdsRarest && (signals[S.rarestTerm] as number) >= RARE && !hasVector) return true;
  const isInAskedReply = signals[S.assistantAsked] === 1 && (signals[S.message] as number) >= NEARLY_BEST && best >= 1;
  if (!isSecret && (logOdds >= SURE || isInAskedReply)) return true;
  if (!hasVector && query.asks.personal && query.sensitiveTopics & topics & GUESSABLE) return true;

  const clear = isAsked ? CLEAR_IF_ASKED : CLEAR;
  const nearness = (signals[S.vector] as number) / 2;
  const sharesWords = coverage >= clear.coverage && (!hasVector || nearness >= clear.nearness / 2);
  const ofQuestion = signals[S.assistant] ? (signals[S.previous] as number) * best : 0;
  const isAmongBest = Math.max(strength, ofQuestion) >= best * (isSecret ? NEARLY_BEST : clear.share);
  return isAmongBest && (nearness >= clear.nearness || sharesWords);
}

/** Health, money, sex and passwords are shown only to a query that is clearly about them. */
export const guardSensitive: Stage = (candidates, { minScore }) => {
  const best = candidates.reduce((highest, { strength }) => Math.max(highest, strength), 0);
  for (const candidate of candidates) {
    // Reading takes time. What scores too low is shown only as an update, which is known by its own traits.
    const isLow = scoreOf(candidate.logOdds) < minScore;
    const topics = isLow ? candidate.traits & SENSITIVE : sensitiveTopicsIn(candidate);
    if (topics !== 0) {
      if (!matchesClearly(candidate, topics, best)) adjust(candidate, "sensitive", UNCLEAR);
    } else if (isQuote(candidate) && (!isLow || mayBeUpdate(candidate))) {
      const { trait, degree } = candidate.likenesses.map((read) => read()).reduce(greater, NO_LIKENESS);
      if (degree <= ALIKE.from) continue;
      const share = Math.min(1, (degree - ALIKE.from) / (ALIKE.to - ALIKE.from));
      if (!matchesClearly(candidate, trait, best)) adjust(candidate, "sensitive", share * ALIKE.change);
    }
  }
  return candidates;
};
