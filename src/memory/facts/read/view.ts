import { and, eq, exists, gt, isNull, lte, notExists, or, type SQL, sql } from "drizzle-orm";
import { alias, type PgColumn } from "drizzle-orm/pg-core";
import { DAY_END_MS } from "@/contract/time";
import { instant } from "@/db/instant";
import { facts, spans, tellings } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";

/** From when a read looks at the timeline. */
export interface View {
  /** Nothing recorded later is known. Null for all that is known. */
  asOf: Date | null;
  /** The present, or the `asOf` that was asked for. */
  now: Date;
  /** A time, or a date for the end of that day on the user's own clock. Without it, `now`. */
  validAt?: string;
}

type SpanColumns = Record<"validAt" | "validUntil" | "utcOffset" | "recordedAt" | "replacedAt", PgColumn>;

export function presentView(now: Date): View {
  return { asOf: null, now };
}

function inForce(asOf: Date | null, from: PgColumn, until: PgColumn): SQL | undefined {
  return asOf ? and(lte(from, asOf), or(isNull(until), gt(until, asOf))) : isNull(until);
}

export function isBelieved({ asOf }: Pick<View, "asOf">, span: SpanColumns = spans): SQL | undefined {
  return inForce(asOf, span.recordedAt, span.replacedAt);
}

/** Holds for the facts that are now believed to hold at any time, past or future. */
export function isBelievedFact(): SQL {
  const current = and(eq(spans.factId, facts.id), isNull(spans.replacedAt));
  return exists(subquery.select({ id: spans.id }).from(spans).where(current));
}

export function tellingCounts({ asOf }: Pick<View, "asOf">): SQL | undefined {
  return inForce(asOf, tellings.recordedAt, tellings.withdrawnAt);
}

export function holds({ now, validAt }: View, span: SpanColumns = spans): SQL {
  const at =
    validAt && !validAt.includes("T")
      ? sql`(${instant(Date.parse(validAt) + DAY_END_MS)} - ${span.utcOffset} * interval '1 minute')`
      : instant(validAt ? Date.parse(validAt) : now.getTime());
  return sql`(${span.validAt} <= ${at} and (${span.validUntil} is null or ${span.validUntil} > ${at}))`;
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
