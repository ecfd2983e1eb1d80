import { sentencesOf } from "../../text/sentences";
import { compareMessages, comparePassages } from "../dataset-index/passage-store";
import { countBits } from "../dataset-index/sign-planes";
import { type Candidate, type FactCandidate, matchOf, type QuoteCandidate } from "./candidate";
import type { Ranking } from "./ranking";

/** A statement counts as a match from this share of the best match. */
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

function onlyAsks(said: Candidate): boolean {
  return said.kind === "quote" && said.signals.question !== 0 && sentencesOf(said.passage.text).length === 1;
}

/** Asking after something matches it well and tells nothing of it, so a question outdoes only questions. */
function outdoes(later: Candidate, earlier: Candidate): boolean {
  if (matchOf(later) < matchOf(earlier)) return false;
  if (later.kind === "fact") return earlier.kind === "fact";
  return !onlyAsks(later) || onlyAsks(earlier);
}

/** For each speaker, newest first, the matches that no later one outdoes. There are only a few. */
function lastWords(matches: Candidate[]): Map<string, Candidate[]> {
  const bySpeaker = new Map<string, Candidate[]>();
  for (const match of matches.sort(newestFirst)) {
    const speaker = speakerOf(match);
    const later = bySpeaker.get(speaker) ?? [];
    if (!later.some((other) => outdoes(other, match))) bySpeaker.set(speaker, [...later, match]);
  }
  return bySpeaker;
}

function mayUpdate(later: Candidate, statement: Candidate): boolean {
  const sharesTerms =
    statement.held !== 0 && countBits(later.held & statement.held) >= SHARED.terms * countBits(statement.held);
  if (!sharesTerms && later.signals.vector <= SHARED.nearness * statement.signals.vector) return false;
  if (later.kind === "quote" && statement.kind === "quote") {
    return compareMessages(later.passage.message, statement.passage.message) > 0;
  }
  // Between two facts the judge has already decided.
  const areFacts = statement.kind === "fact" && (later.kind === "fact" || later.statedBy !== null);
  return !areFacts && timeOf(later) > timeOf(statement);
}

/**
 * No model has read the quotes, so any later match from the same speaker might be an update. A statement is tied to
 * each of them that is not outdone by one both later and better. A query that names a past period asks about then.
 */
export function linkUpdates({ view, query, weights }: Ranking, ranked: Candidate[], quotes: QuoteCandidate[]): void {
  if (!weights.updates || query.periods.some(({ until }) => until <= view.viewpoint.now)) return;
  const top = ranked.reduce((highest, candidate) => Math.max(highest, matchOf(candidate)), Number.MIN_VALUE);
  const unsourced = ranked.filter((candidate) => candidate.kind === "fact" && isUnsourced(candidate));
  const last = lastWords(unsourced.concat(quotes).filter((match) => matchOf(match) >= UPDATE_MATCH * top));
  for (const statement of ranked) {
    if (matchOf(statement) < MATCHING * top) continue;
    for (const later of last.get(speakerOf(statement)) ?? []) {
      if (mayUpdate(later, statement)) statement.updates.push((later.kind === "quote" && later.statedBy) || later);
    }
  }
}
