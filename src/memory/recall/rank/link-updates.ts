import { compareMessages, comparePassages } from "../dataset-index/passage-store";
import { countBits } from "../dataset-index/sign-planes";
import { type Candidate, matchOf, type QuoteCandidate } from "./candidate";
import type { Ranking } from "./ranking";

/** A statement counts as a match from this share of the best match. */
const MATCHING = 0.5;
/** An update is often long and sidelong, so it needs only this share. */
const UPDATE_MATCH = 0.25;
/** It must also hold this share of the query's terms that the statement holds, or have this share of its nearness. */
const SHARED = { terms: 0.5, nearness: 0.75 };

/** For each speaker, newest first, the quotes that match better than all that they said later. There are only a few. */
function lastWords(quotes: QuoteCandidate[]): Map<string, QuoteCandidate[]> {
  const bySpeaker = new Map<string, QuoteCandidate[]>();
  for (const quote of quotes.sort((a, b) => comparePassages(b.passage, a.passage))) {
    const speaker = quote.passage.message.speaker.name.toLowerCase();
    const later = bySpeaker.get(speaker) ?? [];
    if (later.every((other) => matchOf(other) < matchOf(quote))) bySpeaker.set(speaker, [...later, quote]);
  }
  return bySpeaker;
}

function mayUpdate(later: QuoteCandidate, statement: Candidate): boolean {
  const sharesTerms =
    statement.held !== 0 && countBits(later.held & statement.held) >= SHARED.terms * countBits(statement.held);
  if (!sharesTerms && later.signals.vector <= SHARED.nearness * statement.signals.vector) return false;
  if (statement.kind === "quote") return compareMessages(later.passage.message, statement.passage.message) > 0;
  // Between two facts the judge has already decided.
  return later.statedBy === null && later.passage.message.saidAt > statement.fact.saidAt;
}

/**
 * No model has read the quotes, so any later match from the same speaker might be an update. A statement is tied to
 * each of them that is not outdone by a match both later and better. A query that names a period asks about then.
 */
export function linkUpdates({ query, weights }: Ranking, ranked: Candidate[], quotes: QuoteCandidate[]): void {
  if (!weights.updates || query.periods.length > 0) return;
  const top = ranked.reduce((highest, candidate) => Math.max(highest, matchOf(candidate)), Number.MIN_VALUE);
  const last = lastWords(quotes.filter((quote) => matchOf(quote) >= UPDATE_MATCH * top));
  for (const statement of ranked) {
    if (matchOf(statement) < MATCHING * top) continue;
    const speaker = statement.kind === "fact" ? statement.fact.subject : statement.passage.message.speaker.name;
    for (const later of last.get(speaker.toLowerCase()) ?? []) {
      if (mayUpdate(later, statement)) statement.updates.push(later.statedBy ?? later);
    }
  }
}
