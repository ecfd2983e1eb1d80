import { TRAIT } from "@/memory/core/text/traits/traits";
import { bestFirst, type Candidate, raiseTo, type Stage } from "../ranking/candidate";
import { S } from "../ranking/signals";
import { isFact } from "../sources/fact-section";

/** The log-odds of a match that leaves no need to guess, and of a guess, which just passes the default floor. */
const GOOD_MATCH = -4.7;
export const GUESSED = -6.3;
const MAX_GUESSES = 30;

function raiseUnlessMatched(candidates: Candidate[], name: string, isLikely: (candidate: Candidate) => boolean): void {
  if (candidates.some(({ logOdds, query }) => logOdds > GOOD_MATCH && !query.asks.overview)) return;
  const likely = candidates.filter(isLikely).sort(bestFirst).slice(0, MAX_GUESSES);
  for (const [place, candidate] of likely.entries()) raiseTo(candidate, name, GUESSED - place / 1000);
}

/** "What happened yesterday?" and "Tell me about Ana" name no subject, and ask for whatever was said then, or by her. */
export const guessNamed: Stage = (candidates, { now }) => {
  const isNamed = ({ signals, query, traits }: Candidate): boolean => {
    if (signals[S.assistant] || signals[S.otherSpeaker] || signals[S.otherPeriod]) return false;
    const looksBack = query.asks.past || query.periods.every(({ until }) => until <= now);
    return signals[S.period] ? looksBack : signals[S.speaker] === 1 && !(traits & TRAIT.statesNothing);
  };
  raiseUnlessMatched(candidates.filter(isNamed), "named", () => true);
  return candidates;
};

/**
 * "Which roof rack fits my car?" shares no word with "user drives Model 3", and without vectors nothing shows that it
 * is unrelated. So if users ask about themselves and no fact matches well, they get the newest facts, and
 * if nothing at all does, the newest that they said of themselves. So does "What do you know about me?", with vectors too.
 */
export const guessNewest: Stage = (candidates) => {
  const isGuess = ({ isRecent, hasVector, signals, query }: Candidate): boolean =>
    isRecent && (!hasVector || signals[S.assistant] === 1 || query.asks.overview);
  raiseUnlessMatched(candidates.filter(isFact), "guess", isGuess);
  raiseUnlessMatched(candidates, "guess", isGuess);
  return candidates;
};
