import type { FactStore } from "@/memory/index/fact-store";
import type { IndexedFact, Span, Telling } from "@/memory/index/items";
import { type Hiding, type Period, passesFilters, type Viewpoint } from "./viewpoint";

/** How a fact stands, from one viewpoint. */
export interface Standing {
  /** The stretches that the block may show, latest first. Empty if it is hidden. */
  spans: Span[];
  hiding: Hiding | null;
  /** Whether the words that stated it would now mislead. */
  outdated: boolean;
  /** The ids of the facts that superseded it. */
  successors: string[];
}

export function believedSpans(fact: IndexedFact, { asOf }: Viewpoint): Span[] {
  return fact.spans.filter((span) => span.recordedAt <= asOf && (span.replacedAt === null || span.replacedAt > asOf));
}

export function countedTellings(fact: IndexedFact, { asOf }: Viewpoint): Telling[] {
  return fact.tellings.filter(
    ({ recordedAt, withdrawnAt }) => recordedAt <= asOf && (withdrawnAt === null || withdrawnAt > asOf),
  );
}

/** Plans and finished events stand too: only being superseded, or `validAt`, puts a span out of date. */
function stands(span: Span, { validAt, now }: Viewpoint): boolean {
  if (validAt) return holdsAt(span, validAt(span.utcOffset));
  return span.invalidAt === null || (span.invalidAt > now && span.validUntil !== span.validAt);
}

function holdsAt(span: Span, at: number): boolean {
  return span.validAt <= at && at < (span.validUntil ?? Infinity);
}

function overlapsPeriod(span: Span, { from, until }: Period): boolean {
  return span.validAt < until && (span.validUntil ?? Infinity) > from && span.validUntil !== span.validAt;
}

/** Whether a scope nearer to the request has its own value, or its own word on this value. */
function hasNearerValue(facts: FactStore, fact: IndexedFact, viewpoint: Viewpoint): boolean {
  const depth = viewpoint.scopes.indexOf(fact.scope);
  if (depth === viewpoint.scopes.length - 1) return false;
  for (const other of facts.byTopic.get(fact.topic)) {
    if (viewpoint.scopes.indexOf(other.scope) <= depth) continue;
    const isSameValue = other.objectKey === fact.objectKey;
    if (!isSameValue && !fact.exclusive && !other.exclusive) continue;
    const overrules = (span: Span): boolean =>
      span.confidence >= viewpoint.minConfidence &&
      (holdsAt(span, viewpoint.validAt?.(span.utcOffset) ?? viewpoint.now) || (isSameValue && stands(span, viewpoint)));
    if (believedSpans(other, viewpoint).some(overrules)) return true;
  }
  return false;
}

/** Whether a fact is over because a later telling said so, as "I sold my canoe" does after "I own a canoe". */
export function wasEnded(fact: IndexedFact, told: Telling, viewpoint: Viewpoint): boolean {
  if (viewpoint.validAt || fact.tellings.length === 1) return false;
  const isOver = believedSpans(fact, viewpoint).every((span) => (span.validUntil ?? Infinity) <= viewpoint.now);
  return isOver && countedTellings(fact, viewpoint).some(({ ofThePast, saidAt }) => ofThePast && saidAt >= told.saidAt);
}

function hidden(hiding: Hiding, outdated: boolean, successors: string[] = []): Standing {
  return { spans: [], hiding, outdated, successors };
}

/** @param periods Those that the query names. A superseded fact is shown if it held in one of them. */
export function standingOf(facts: FactStore, fact: IndexedFact, viewpoint: Viewpoint, periods: Period[]): Standing {
  if (!viewpoint.scopes.includes(fact.scope)) return hidden("other_scope", false);
  if (fact.recordedAt > viewpoint.asOf) return hidden("learnt_later", false);
  const believed = believedSpans(fact, viewpoint);
  if (believed.length === 0) return hidden("withdrawn", false);
  if (hasNearerValue(facts, fact, viewpoint)) return hidden("nearer_value", true);

  const outdated = !believed.some((span) => stands(span, viewpoint));
  const successors = outdated ? believed.flatMap((span) => span.supersededBy ?? []) : [];
  const isAskedFor = (span: Span): boolean =>
    !viewpoint.validAt && (viewpoint.history || periods.some((period) => overlapsPeriod(span, period)));
  const wanted = believed.filter((span) => stands(span, viewpoint) || isAskedFor(span));
  if (wanted.length === 0) return hidden(viewpoint.validAt ? "not_valid_then" : "superseded", outdated, successors);
  const spans = wanted.filter((span) => span.confidence >= viewpoint.minConfidence).reverse();
  if (spans.length === 0) return hidden("low_confidence", outdated);
  const passes = countedTellings(fact, viewpoint).some(({ saidAt, tags }) => passesFilters(viewpoint, saidAt, tags));
  return passes ? { spans, hiding: null, outdated, successors } : hidden("filtered_out", outdated);
}
