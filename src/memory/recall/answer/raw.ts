import type { Fact } from "@/contract/facts";
import { groupBy } from "@/contract/group-by";
import type { FactGroup, Quote, Recall, RecalledFact, RecalledNote } from "@/contract/recall";
import { formatTime } from "@/contract/time";
import { toFact } from "@/memory/facts/read/to-fact";
import { countedTellings } from "@/memory/facts/visibility";
import type { Span } from "@/memory/index/items";
import type { Block } from "../block/block";
import { scoreOf } from "../ranking/model";
import { type FactCandidate, factsIn } from "../sources/fact-section";
import { type NoteCandidate, notesIn } from "../sources/note-section";
import { type KeptQuote, quotesIn } from "../sources/quote-section";
import { rounded } from "./trace";

export const NO_RAW = { profile: null, facts: null, groups: null, quotes: null, notes: null };

/** What the block holds, as data. */
export function rawOf(block: Block, dataset: string): Pick<Recall, keyof typeof NO_RAW> {
  const scored = factsIn(block).map((candidate) => ({
    ...factOf(candidate),
    ...(candidate.filter.shared !== null && { shared: candidate.filter.shared }),
    score: rounded(scoreOf(candidate.logOdds)),
  }));
  const best = scored.reduce((highest, { score }) => Math.max(highest, score), Number.MIN_VALUE);
  const facts = scored.map((fact) => ({ ...fact, relevanceScore: fact.score / best }));
  const notes = notesIn(block).map((candidate) => noteOf(candidate, dataset));
  return { profile: block.profile.lines, facts, groups: groupsOf(facts), quotes: quotesIn(block).map(quoteOf), notes };
}

function dateOf(at: number | null): Date | null {
  return at === null ? null : new Date(at);
}

function factOf({ fact, visibility, filter }: FactCandidate): Fact {
  const span = visibility.spans[0] as Span;
  const dates = {
    validAt: new Date(span.validAt),
    validUntil: dateOf(span.validUntil),
    invalidAt: dateOf(span.invalidAt),
  };
  const parts = {
    fact: { ...fact, recordedAt: new Date(fact.recordedAt) },
    span: { ...span, ...dates },
    tellings: countedTellings(fact, filter),
  };
  return toFact(parts, new Date(filter.now));
}

/** A fact is about its object if that is an entity, and otherwise about its subject. */
function groupsOf(facts: (RecalledFact & { relevanceScore: number })[]): FactGroup[] {
  return [...groupBy(facts, (fact) => (fact.objectIsEntity ? fact.object : fact.subject))]
    .map(([entityName, about]) => {
      const groupRelevance = Math.max(...about.map((fact) => fact.relevanceScore));
      return { entityName, groupRelevance, facts: about };
    })
    .sort((a, b) => b.groupRelevance - a.groupRelevance);
}

function quoteOf({ candidate, text }: KeptQuote): Quote {
  const { id, thread, speaker, saidAt, utcOffset } = candidate.passage.message;
  return {
    messageId: id,
    threadId: thread.id,
    speaker: speaker.name,
    text,
    saidAt: formatTime(saidAt, utcOffset),
    score: rounded(scoreOf(candidate.logOdds)),
  };
}

function noteOf({ passage, version, key, shared, logOdds }: NoteCandidate, dataset: string): RecalledNote {
  const { number, title, tags, metadata, recordedAt } = version;
  return {
    ...{ noteId: passage.note.id, dataset: shared ?? dataset, key, version: number, title, tags, metadata },
    heading: passage.heading || null,
    text: passage.text,
    updatedAt: formatTime(recordedAt),
    score: rounded(scoreOf(logOdds)),
  };
}
