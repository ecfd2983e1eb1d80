import { compareMessages, comparePassages } from "@/memory/index/passage-store";
import { countBits } from "@/memory/index/sign-planes";
import { type Candidate, type FactCandidate, matchOf, type QuoteCandidate } from "./candidate";
import type { Ranking } from "./ranking";
import type { Weights } from "./weights";

/** A statement with less than this share of the best match needs two terms, and its update must hold them all. */
const MATCHING = 0.5;
/** An update is often long and sidelong, so it needs only this share. */
const UPDATE_MATCH = 0.25;
/** It must also hold this share of the query's terms that the statement holds, or have this share of its nearness. */
const SHARED = { terms: 0.5, nearness: 0.75 };

function speakerOf(said: Candidate): string {
  return (said.kind === "fact" ? said.fact.subject : said.passage.message.speaker.name).toLowerCase();
}

function timeOf(said: Candidate): number {
  return said.kind === "fact" ? said.fact.saidAt : said.passage.message.saidAt;
}

function newestFirst(a: Candidate, b: Candidate): number {
  return a.kind === "quote" && b.kind === "quote" ? comparePassages(b.passage, a.passage) : timeOf(b) - timeOf(a);
}

/** Any other fact is reached through the quote that it rests on. */
function isUnsourced({ fact }: FactCandidate): boolean {
  return fact.tellings.at(-1)?.messageId === null;
}

function holdsTermsOf(later: Candidate, earlier: Candidate): boolean {
  return (earlier.termMask & ~later.termMask) === 0;
}

/** Asking after something matches it well and tells nothing of it, so a question dominates only questions. */
function dominates(later: Candidate, earlier: Candidate): boolean {
  if (matchOf(later) < matchOf(earlier)) return false;
  if (later.kind === "fact") return earlier.kind === "fact";
  return later.signals.question === 0 || earlier.signals.question !== 0;
}

/** For each speaker, newest first, the matches that no later one on the same words dominates. There are only a few. */
function lastWords(matches: Candidate[]): Map<string, Candidate[]> {
  const bySpeaker = new Map<string, Candidate[]>();
  for (const match of matches.sort(newestFirst)) {
    const speaker = speakerOf(match);
    const later = bySpeaker.get(speaker) ?? [];
    const isDominated = later.some((other) => holdsTermsOf(other, match) && dominates(other, match));
    if (!isDominated) bySpeaker.set(speaker, [...later, match]);
  }
  return bySpeaker;
}

function nearnessOf({ kind, signals }: Candidate, weights: Weights): number {
  return signals.vector / (kind === "fact" ? weights.factVector : weights.vector);
}

function mayUpdate(later: Candidate, statement: Candidate, weights: Weights): boolean {
  const sharesTerms =
    statement.termMask !== 0 &&
    countBits(later.termMask & statement.termMask) >= SHARED.terms * countBits(statement.termMask);
  // Anything is as near as a statement that matches by its words alone.
  const nearness = Math.max(MATCHING, nearnessOf(statement, weights));
  if (!sharesTerms && nearnessOf(later, weights) <= SHARED.nearness * nearness) return false;
  if (later.kind === "quote" && statement.kind === "quote") {
    return compareMessages(later.passage.message, statement.passage.message) > 0;
  }
  // Between two facts the judge has already decided.
  const areFacts = statement.kind === "fact" && (later.kind === "fact" || later.statedBy !== null);
  return !areFacts && timeOf(later) > timeOf(statement);
}

/**
 * No model has read the quotes, so any later match from the same speaker might be an update. A statement is tied to
 * each of them that is not dominated by one both later and better. Where the query names a past period, what bears on
 * that period is wanted as it was.
 */
export function linkUpdates({ view, query, weights }: Ranking, ranked: Candidate[], quotes: QuoteCandidate[]): void {
  if (!weights.updates) return;
  const asksAboutThen = query.periods.some(({ until }) => until <= view.filter.now);
  const top = ranked.reduce((highest, candidate) => Math.max(highest, matchOf(candidate)), Number.MIN_VALUE);
  const unsourced = ranked.filter((candidate) => candidate.kind === "fact" && isUnsourced(candidate));
  const last = lastWords(unsourced.concat(quotes).filter((match) => matchOf(match) >= UPDATE_MATCH * top));
  for (const statement of ranked) {
    const isWeak = matchOf(statement) < MATCHING * top;
    if ((isWeak && countBits(statement.termMask) < 2) || (asksAboutThen && statement.signals.period > 0)) continue;
    const tied: Candidate[] = [];
    for (const later of last.get(speakerOf(statement)) ?? []) {
      if (isWeak && !holdsTermsOf(later, statement)) continue;
      if (!mayUpdate(later, statement, weights) || tied.some((other) => dominates(other, later))) continue;
      tied.push(later);
      statement.updates.push((later.kind === "quote" && later.statedBy) || later);
    }
  }
}
