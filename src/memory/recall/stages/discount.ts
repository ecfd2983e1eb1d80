import { SENSITIVE, TRAIT, traitsOf } from "@/memory/core/text/traits/traits";
import { adjust, type Candidate, type Stage } from "../ranking/candidate";
import { scoreOf } from "../ranking/model";
import { S } from "../ranking/signals";
import { isQuote } from "../sources/quote-section";

/** What "Thanks" or "any dinner ideas?" loses, beyond what the model takes. */
const STATES_NOTHING = -2;
/** What a sensitive item loses unless it matches clearly by itself. Odds on its neighbours never outweigh it. */
const UNCLEAR = -10;
/** A clear match has this nearness or coverage. It needs less if the query is itself about something sensitive. */
const CLEAR = { nearness: 0.42, coverage: 0.45 };
const CLEAR_IF_ASKED = { nearness: 0.27, coverage: 0.2 };

/** A message that states nothing does not compete with one that does, unless it answers a question. */
export const discountSmallTalk: Stage = (candidates) => {
  for (const quote of candidates.filter(isQuote)) {
    if (quote.traits & TRAIT.statesNothing && !quote.question) adjust(quote, "smallTalk", STATES_NOTHING);
  }
  return candidates;
};

function sensitiveTopicsIn(candidate: Candidate): number {
  if (!isQuote(candidate) || !candidate.passage.message.isAssistant) return candidate.traits & SENSITIVE;
  return (traitsOf(candidate.text) | candidate.traitsBefore) & SENSITIVE;
}

export function isGuarded(candidate: Candidate): boolean {
  const { signals, query } = candidate;
  const topics = sensitiveTopicsIn(candidate);
  const clear = query.sensitiveTopics & topics ? CLEAR_IF_ASKED : CLEAR;
  return (
    topics !== 0 &&
    (signals[S.vector] as number) / 2 < clear.nearness &&
    (signals[S.coverage] as number) < clear.coverage
  );
}

/** Health, money, sex and passwords are shown only to a query that is clearly about them. */
export const guardSensitive: Stage = (candidates, { minScore }) => {
  for (const candidate of candidates) {
    if (scoreOf(candidate.logOdds) >= minScore && isGuarded(candidate)) adjust(candidate, "sensitive", UNCLEAR);
  }
  return candidates;
};
