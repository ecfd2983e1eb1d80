import { and, eq, exists, gt, isNull, lte, notExists, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { alias, type PgColumn } from "drizzle-orm/pg-core";
import type { FactKind } from "@/contract/facts";
import { DAY_END_MS, MINUTE_MS } from "@/contract/time";
import { instant } from "@/db/instant";
import { facts, spans, tellings } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";

// Which facts a read sees, in time and in scope. Lists filter in Postgres and recall filters in memory, so the rules of
// time are written twice: `isBelieved` and `holds` in SQL, and `believedSpans` and `spanHolds` in TypeScript. Change
// them together.

/** From when a read looks at the timeline. */
export interface View {
  /** Nothing recorded later is known. Null for all that is known. */
  asOf: Date | null;
  /** The present, or the `asOf` that was asked for. */
  now: Date;
  /** A time, or a date for the end of that day on the user's own clock. Without it, `now`. */
  validAt?: string;
}

type SpanColumns = Record<
  "kind" | "invalidAt" | "validAt" | "validUntil" | "utcOffset" | "untilOffset" | "recordedAt" | "replacedAt",
  PgColumn
>;

export function presentView(now: Date): View {
  return { asOf: null, now };
}

function inForce(asOf: Date | SQL | null, from: PgColumn, until: PgColumn): SQL | undefined {
  return asOf ? and(lte(from, asOf), or(isNull(until), gt(until, asOf))) : isNull(until);
}

export function isBelieved({ asOf }: Pick<View, "asOf">, span: SpanColumns = spans): SQL | undefined {
  return inForce(asOf, span.recordedAt, span.replacedAt);
}

/** Holds for the facts that were neither deleted, nor merged or edited into another. */
export const isOwnFact = and(isNull(facts.deletedAt), isNull(facts.mergedInto), isNull(facts.editedInto));

/** Holds for the facts that are now believed to hold at any time, past or future. */
export function isBelievedFact(): SQL {
  const current = and(eq(spans.factId, facts.id), isNull(spans.replacedAt));
  return exists(subquery.select({ id: spans.id }).from(spans).where(current));
}

export function tellingCounts({ asOf }: { asOf: Date | SQL | null }): SQL | undefined {
  return inForce(asOf, tellings.recordedAt, tellings.withdrawnAt);
}

/** The clock on which a span's end is read. */
export function untilOffsetOf(span: SpanColumns = spans): SQL<number> {
  return sql`coalesce(${span.untilOffset}, ${span.utcOffset})`;
}

export function holds({ now, validAt }: View, span: SpanColumns = spans): SQL {
  const at = (utcOffset: SQLWrapper): SQL =>
    validAt && !validAt.includes("T")
      ? sql`(${instant(Date.parse(validAt) + DAY_END_MS)} - ${utcOffset} * interval '1 minute')`
      : instant(validAt ? Date.parse(validAt) : now.getTime());
  return holdsAt(at, span);
}

/** `at` gives the moment for a clock with this offset. An event stays true once it has happened. */
export function holdsAt(at: (utcOffset: SQLWrapper) => SQL, span: SpanColumns = spans): SQL {
  const happened = sql`(${span.kind} = 'event' and ${span.invalidAt} is null)`;
  const endsLater = and(gt(span.validUntil, span.validAt), gt(span.validUntil, at(untilOffsetOf(span))));
  const lasts = sql`${span.validUntil} is null or ${endsLater}`;
  return sql`(${span.validAt} <= ${at(span.utcOffset)} and (${lasts} or ${happened}))`;
}

/** Picks one span for each fact: the one that holds, else the latest. */
export function standsForFact(view: View): SQL | undefined {
  const other = alias(spans, "other");
  const isBetter = or(holds(view, other), gt(other.validAt, spans.validAt));
  const better = subquery
    .select({ id: other.id })
    .from(other)
    .where(and(eq(other.factId, spans.factId), isBelieved(view, other), isBetter));
  return and(isBelieved(view), or(holds(view), notExists(better)));
}

/** A view in milliseconds, from one scope. */
export interface ScopedView {
  /** Nothing recorded later is known. */
  asOf: number;
  /** The present, or `asOf` in its place. */
  now: number;
  /** The moment asked about, for a user whose clock has this offset. */
  validAt: ((utcOffset: number) => number) | null;
  minConfidence: number;
  /** Outermost first. */
  scopes: string[];
}

interface Span {
  kind: FactKind;
  validAt: number;
  validUntil: number | null;
  invalidAt: number | null;
  utcOffset: number;
  /** From `untilOffsetOf`. */
  untilOffset: number;
  confidence: number;
  recordedAt: number;
  replacedAt: number | null;
}

export interface ScopedFact {
  scope: string;
  objectKey: string;
  exclusive: boolean;
  spans: Span[];
}

/** A bare date means the end of that day on the user's own clock, so that what they told during it counts. */
export function momentOf(timeOrDate: string): (utcOffset: number) => number {
  const at = Date.parse(timeOrDate);
  return timeOrDate.includes("T") ? () => at : (utcOffset) => at + DAY_END_MS - utcOffset * MINUTE_MS;
}

export function believedSpans<Own extends Span>(fact: { spans: Own[] }, { asOf }: ScopedView): Own[] {
  return fact.spans.filter((span) => span.recordedAt <= asOf && (span.replacedAt === null || span.replacedAt > asOf));
}

export function countedTellings<Telling extends { recordedAt: number; withdrawnAt: number | null }>(
  fact: { tellings: Telling[] },
  { asOf }: ScopedView,
): Telling[] {
  return fact.tellings.filter(
    ({ recordedAt, withdrawnAt }) => recordedAt <= asOf && (withdrawnAt === null || withdrawnAt > asOf),
  );
}

/** The moment that a view asks about, on a clock with this offset. */
export function momentIn({ validAt, now }: ScopedView, utcOffset: number): number {
  return validAt?.(utcOffset) ?? now;
}

export function spanHolds(span: Span, view: ScopedView): boolean {
  const happened = span.kind === "event" && span.invalidAt === null;
  const lasts = span.validUntil !== span.validAt && momentIn(view, span.untilOffset) < (span.validUntil ?? Infinity);
  return span.validAt <= momentIn(view, span.utcOffset) && (lasts || happened);
}

/** Plans and finished events are up to date too: only being superseded, or `validAt`, puts a span out of date. */
export function isUpToDate(span: Span, view: ScopedView): boolean {
  if (view.validAt) return spanHolds(span, view);
  return span.invalidAt === null || (span.invalidAt > view.now && span.validUntil !== span.validAt);
}

/**
 * Whether a scope nearer to the request hides a fact, without ending it. "Lives in Ghent" in scope `a` hides "lives in
 * Tartu" at the root, and "likes tea", ended in `a`, hides the root's "likes tea".
 *
 * @param sameSlot The facts with its subject and predicate.
 */
export function hasNearerValue(
  fact: Omit<ScopedFact, "spans">,
  sameSlot: Iterable<ScopedFact>,
  view: ScopedView,
): boolean {
  const depth = view.scopes.indexOf(fact.scope);
  if (depth === view.scopes.length - 1) return false;
  for (const other of sameSlot) {
    if (view.scopes.indexOf(other.scope) <= depth) continue;
    const isSameValue = other.objectKey === fact.objectKey;
    if (!isSameValue && !fact.exclusive && !other.exclusive) continue;
    const overrules = (span: Span): boolean =>
      span.kind !== "event" &&
      span.confidence >= view.minConfidence &&
      (spanHolds(span, view) || (isSameValue && isUpToDate(span, view)));
    if (believedSpans(other, view).some(overrules)) return true;
  }
  return false;
}
