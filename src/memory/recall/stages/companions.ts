import { SENSITIVE, TRAIT, traitsOf } from "@/memory/core/text/traits/traits";
import { bestFirst, type Candidate, type Stage } from "../ranking/candidate";
import { scoreOf } from "../ranking/model";
import { S } from "../ranking/signals";
import { isFact } from "../sources/fact-section";
import { CUE, coverageOf, cuesOf } from "../sources/own-signals";
import { inOrderSaid, isQuote, type QuoteCandidate } from "../sources/quote-section";

/** How many of the best statements are shown only with their update. */
const STATEMENTS = 3;
/** An update holds this share of what the statement holds of the query, or has this share of its nearness. */
const SHARED = { coverage: 0.4, nearness: 0.75, withoutChange: 0.5 };

/** A short change needs only a weak likeness to the best matches, `SIDELONG`, to count as an update. */
const SHORT_TOKENS = 35;
const SIDELONG = 0.2;

function isMorePrivate(traits: number, than: number): boolean {
  return (traits & SENSITIVE & ~than) !== 0;
}

/** "Yes" comes with its question. An answer that matches by its own words does without one that is private. */
export const linkQuestions: Stage = (candidates) => {
  const byId = new Map(candidates.map((candidate) => [candidate.id, candidate]));
  for (const quote of candidates.filter(isQuote)) {
    const question = quote.question && (byId.get(quote.question.id) ?? quote.question);
    if (!question) continue;
    const standsAlone = quote.termMask !== 0 && question.termMask === 0;
    if (standsAlone && isMorePrivate(traitsOf(question.text), quote.traits | quote.query.sensitiveTopics)) continue;
    quote.companions.push({ candidate: question, reason: "question" });
  }
  return candidates;
};

/** Whether the same speaker said it later, and no model has compared the two. */
function mayFollow(later: Candidate, statement: Candidate): boolean {
  if (later.speaker.toLowerCase() !== statement.speaker.toLowerCase() || inOrderSaid(later, statement) <= 0)
    return false;
  // Between a fact and what has been extracted since, the timeline has already decided.
  if (isFact(statement) && (isFact(later) || (isQuote(later) && later.citations.length > 0))) return false;
  return !isFact(later) || later.fact.tellings.at(-1)?.messageId === null;
}

/** False for what `linkUpdates` will tie to no statement. */
export function mayBeUpdate(quote: QuoteCandidate): boolean {
  const { signals } = quote;
  return signals[S.change] === 1 || (signals[S.coverage] as number) >= SHARED.withoutChange || corrects(quote);
}

function corrects({ passage, text }: QuoteCandidate): boolean {
  return (cuesOf(passage, text) & CUE.corrects) !== 0;
}

/** Whether a later statement is on the same subject, and reads as a change. */
function mayUpdate(later: Candidate, statement: Candidate): boolean {
  if (!mayFollow(later, statement)) return false;
  const [now, then] = [later.signals, statement.signals] as [number[], number[]];
  const held = then[S.coverage] as number;
  const shared = later.query === statement.query ? coverageOf(later.query, later.termMask & statement.termMask) : 0;
  if (isQuote(later) && isQuote(statement)) {
    const [a, b] = [later.passage.message, statement.passage.message];
    if (a === b) return false;
    // "Actually, make that 1,200" shares no word with what it corrects.
    const isNext = a.thread === b.thread && a.sequence - b.sequence <= 2;
    if (isNext && ((now[S.change] && now[S.number] && then[S.number]) || corrects(later))) return true;
  }
  const isAsNear =
    later.hasVector && (now[S.vector] as number) >= SHARED.nearness * Math.max(0.8, then[S.vector] as number);
  if (now[S.change]) return isAsNear || (shared > 0 && shared >= SHARED.coverage * held);
  // With no word of change, it must say all that the statement does of the query.
  return shared >= Math.max(held, SHARED.withoutChange) && !now[S.question];
}

/**
 * No model has read the quotes, so a later one may have changed what an earlier one says. Each of the best few is tied
 * to the best of those that may have. What bears on a past period that the query names is wanted as it was.
 */
export const linkUpdates: Stage = (candidates, { minScore, now }) => {
  const statements = candidates
    .filter(({ signals, traits, strength }) => !signals[S.assistant] && !(traits & TRAIT.statesNothing) && strength > 0)
    .sort(bestFirst);
  for (const statement of statements.slice(0, STATEMENTS)) {
    if (scoreOf(statement.logOdds) < minScore) break;
    if (statement.signals[S.period] && statement.query.periods.some(({ until }) => until <= now)) continue;
    const updates = candidates.filter(
      (later) =>
        !later.signals[S.assistant] &&
        !(later.traits & TRAIT.statesNothing) &&
        mayUpdate(later, statement) &&
        !later.adjustments?.sensitive,
    );
    const [best] = updates.sort(bestFirst);
    // A short change may be too sidelong to rank, as "I'm at Pellam now" is for "Where do I work?".
    const isSidelong = (later: Candidate): boolean =>
      later.tokens <= SHORT_TOKENS &&
      later.signals[S.change] === 1 &&
      !later.signals[S.question] &&
      (later.signals[S.likeBest] as number) / 2 >= SIDELONG &&
      !later.adjustments?.sensitive &&
      mayFollow(later, statement);
    const sidelong = statement === statements[0] ? statements.find(isSidelong) : undefined;
    const named = isQuote(statement) ? statement.replacement : null;
    const replacement = named && (candidates.find(({ id }) => id === named.id) ?? named);
    const isAllowed = replacement && !isMorePrivate(replacement.traits, statement.traits);
    for (const candidate of new Set([best, sidelong, isAllowed && replacement])) {
      if (!candidate) continue;
      statement.companions.push({ candidate, reason: "update" });
      // It is shown only for the statement's sake: "Sold the Honda" must not bring "How are your debts?" along.
      if (scoreOf(candidate.logOdds) < minScore) {
        candidate.companions = candidate.companions.filter(
          (each) => each.reason !== "question" || !isMorePrivate(traitsOf(each.candidate.text), statement.traits),
        );
      }
    }
  }
  return candidates;
};
