import { believedSpans, countedTellings, hasNearerValue, isUpToDate } from "@/memory/facts/visibility";
import type { FactStore } from "@/memory/index/fact-store";
import type { IndexedFact, Span, Telling } from "@/memory/index/items";
import { type HiddenReason, isInScope, type Period, passesFilters, type RecallFilter } from "./recall-filter";

/** What one request may see of a fact. */
export interface Visibility {
  /** The stretches that the block may show, latest first. Empty if it is hidden. */
  spans: Span[];
  hiddenReason: HiddenReason | null;
  /** Whether the words that stated it would now mislead. */
  outdated: boolean;
  /** The ids of the facts that superseded it. */
  successors: string[];
}

function overlapsPeriod(span: Span, { from, until }: Period): boolean {
  return span.validAt < until && (span.validUntil ?? Infinity) > from && span.validUntil !== span.validAt;
}

/** Whether a fact is over because a later telling said so, as "I sold my canoe" does after "I own a canoe". */
export function wasEnded(fact: IndexedFact, told: Telling, filter: RecallFilter): boolean {
  if (filter.validAt || fact.tellings.length === 1) return false;
  const isOver = believedSpans(fact, filter).every((span) => (span.validUntil ?? Infinity) <= filter.now);
  return isOver && countedTellings(fact, filter).some(({ ofThePast, saidAt }) => ofThePast && saidAt >= told.saidAt);
}

/** Whether an app wrote it with no source, so that it repeats nobody's words. */
export function isWritten({ episodeId, messageId, quote }: Telling): boolean {
  return episodeId === null && messageId === null && quote === null;
}

function hidden(hiddenReason: HiddenReason, outdated: boolean, successors: string[] = []): Visibility {
  return { spans: [], hiddenReason, outdated, successors };
}

/** @param periods Those that the query names. A superseded fact is shown if it held in one of them. */
export function visibilityOf(facts: FactStore, fact: IndexedFact, filter: RecallFilter, periods: Period[]): Visibility {
  if (!isInScope(filter, fact, fact.scope)) return hidden("other_scope", false);
  // What was learnt from a shared dataset's conversations is not shared, and not even a trace tells of it.
  if (filter.shared !== null && !countedTellings(fact, filter).some(isWritten)) return hidden("other_scope", false);
  if (fact.recordedAt > filter.asOf) return hidden("learnt_later", false);
  const believed = believedSpans(fact, filter);
  if (believed.length === 0) return hidden("withdrawn", false);
  if (hasNearerValue(fact, facts.byTopic.get(fact.topic), filter)) return hidden("nearer_value", true);

  const outdated = !believed.some((span) => isUpToDate(span, filter));
  const successors = outdated ? believed.flatMap((span) => span.supersededBy ?? []) : [];
  const isAskedFor = (span: Span): boolean =>
    // That a plan fell through is news in itself, and nothing took its place to say so.
    !filter.validAt &&
    (filter.history || span.reason === "cancelled" || periods.some((period) => overlapsPeriod(span, period)));
  const wanted = believed.filter((span) => isUpToDate(span, filter) || isAskedFor(span));
  if (wanted.length === 0) return hidden(filter.validAt ? "not_valid_then" : "superseded", outdated, successors);
  const spans = wanted.filter((span) => span.confidence >= filter.minConfidence).reverse();
  if (spans.length === 0) return hidden("low_confidence", outdated);
  const passes = countedTellings(fact, filter).some(({ saidAt, tags, threadId }) =>
    passesFilters(filter, saidAt, tags, threadId, fact.metadata),
  );
  return passes ? { spans, hiddenReason: null, outdated, successors } : hidden("filtered_out", outdated);
}
