import type { Fact } from "@/contract/facts";
import { groupBy } from "@/contract/group-by";
import type { FactGroup, Quote, Recall } from "@/contract/recall";
import { formatTime } from "@/contract/time";
import { toFact } from "@/memory/facts/read/to-fact";
import { countedTellings } from "@/memory/facts/visibility";
import type { Span } from "@/memory/index/items";
import type { Block, KeptQuote } from "../block/block";
import type { FactCandidate } from "../rank/candidate";
import type { View } from "../view/view";

/** What the block holds, as data. */
export function rawOf(view: View, block: Block): Pick<Recall, "facts" | "groups" | "quotes"> {
  const best = block.facts.reduce((highest, { score }) => Math.max(highest, score), Number.MIN_VALUE);
  const facts = block.facts.map((candidate) => ({
    ...factOf(view, candidate),
    relevanceScore: candidate.score / best,
  }));
  return { facts, groups: groupsOf(facts), quotes: block.quotes.map(quoteOf) };
}

function dateOf(at: number | null): Date | null {
  return at === null ? null : new Date(at);
}

function factOf(view: View, { fact }: FactCandidate): Fact {
  const span = view.visibility(fact).spans[0] as Span;
  const dates = {
    validAt: new Date(span.validAt),
    validUntil: dateOf(span.validUntil),
    invalidAt: dateOf(span.invalidAt),
  };
  const parts = {
    fact: { ...fact, recordedAt: new Date(fact.recordedAt) },
    span: { ...span, ...dates },
    tellings: countedTellings(fact, view.filter),
  };
  return toFact(parts, new Date(view.filter.now));
}

/** A fact is about its object if that is an entity, and otherwise about its subject. */
function groupsOf(facts: (Fact & { relevanceScore: number })[]): FactGroup[] {
  return [...groupBy(facts, (fact) => (fact.objectIsEntity ? fact.object : fact.subject))]
    .map(([entityName, about]) => {
      const groupRelevance = Math.max(...about.map((fact) => fact.relevanceScore));
      return { entityName, groupRelevance, facts: about };
    })
    .sort((a, b) => b.groupRelevance - a.groupRelevance);
}

function quoteOf({ candidate, text }: KeptQuote): Quote {
  const { id, thread, speaker, saidAt, utcOffset } = candidate.passage.message;
  return { messageId: id, threadId: thread.id, speaker: speaker.name, text, saidAt: formatTime(saidAt, utcOffset) };
}
