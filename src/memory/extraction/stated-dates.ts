import type { FactKind } from "@/contract/facts";
import { DAY_MS } from "@/contract/time";
import { type Dates, eventDates, periodOf, planStart } from "@/memory/facts/dates";
import type { ExtractedFact } from "./extraction-reply";

interface Said {
  createdAt: Date;
  utcOffset: number;
}

/** What starts after it is said is a plan, whatever the model calls it. */
export function statedKind({ kind, from }: Pick<ExtractedFact, "kind" | "from">, said: Said): FactKind {
  const liesAhead = (periodOf(from, said.utcOffset)?.first ?? 0) > said.createdAt.getTime();
  return liesAhead && kind !== "instruction" ? "plan" : kind;
}

/** The dates of a statement. A date that cannot be read is as good as none: the fact is kept. */
export function statedDates(
  { from, until, over, kind }: Pick<ExtractedFact, "from" | "until" | "over" | "kind">,
  { createdAt, utcOffset }: Said,
): Dates {
  const said = createdAt.getTime();
  const start = periodOf(from, utcOffset);
  const stated = periodOf(until, utcOffset);
  const last = stated && (!start || start.first <= stated.last) ? stated : null;
  if (kind === "event") return eventDates(start, last, createdAt);
  if (kind === "plan" && !over) {
    // A deadline is the plan's day. It has no end, as it stays unconfirmed until it is spoken of again.
    const isStay = start && last && last.last > start.last;
    const end = { validUntil: isStay ? new Date(last.last) : null, validUntilPrecision: last?.precision };
    return { ...planStart(start ?? last, createdAt), ...end };
  }
  // "I quit today" is over as it is said, not at midnight.
  const overAlready = over && (last?.first ?? said) <= said;
  const end = overAlready ? Math.min(last?.last ?? said, said) : last?.last;
  // It ended on an unknown day. With its start, it would claim every day until now, and displace what did hold.
  const endIsUnknown = overAlready && !last;
  const began = start && !endIsUnknown && (end === undefined || start.first < end) ? start : null;
  return {
    validAt: began && new Date(began.first),
    validUntil: end === undefined ? null : new Date(end),
    validAtPrecision: began?.precision,
    validUntilPrecision: endIsUnknown ? "unknown" : last?.precision,
  };
}

/** "I also lived in Ghent until 1999" tells of an earlier stay, and is no news that the present one has ended. */
export function isLongOver(validUntil: Date | null, saidAt: Date): boolean {
  return validUntil !== null && saidAt.getTime() - validUntil.getTime() > 365 * DAY_MS;
}
