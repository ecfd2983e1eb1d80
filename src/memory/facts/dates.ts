import type { DatePrecision, FactKind } from "@/contract/facts";
import { DAY_MS, formatTime, MINUTE_MS } from "@/contract/time";
import type { Statement } from "./statement";

/** A day, a month or a year, by its first and last millisecond. */
export interface Period {
  first: number;
  last: number;
  precision: DatePrecision;
}

/** Reads `2026`, `2026-05` or `2026-05-04` on a clock with this offset. Null for anything else. */
export function periodOf(text: string, utcOffset: number): Period | null {
  const [, year, month, day] = /^([1-9]\d{3})(?:-(\d\d)(?:-(\d\d)(?:[T ].*)?)?)?$/.exec(text.trim()) ?? [];
  const iso = `${year}-${month ?? "01"}-${day ?? "01"}`;
  const start = new Date(`${iso}T00:00Z`);
  // JavaScript rolls 30 February over into March.
  if (start.toJSON()?.slice(0, 10) !== iso) return null;
  const end = day ? start.getTime() + DAY_MS : Date.UTC(Number(year), month ? Number(month) : 12);
  const shift = utcOffset * MINUTE_MS;
  const precision = day ? "day" : month ? "month" : "year";
  return { first: start.getTime() - shift, last: end - shift - 1, precision };
}

/** The same for a date that a caller gave, which may also be an instant. */
export function givenPeriod(date: string | null | undefined, utcOffset: number): Period | null {
  if (!date?.includes("T")) return date ? periodOf(date, utcOffset) : null;
  return { first: Date.parse(date), last: Date.parse(date), precision: "day" };
}

const SHOWN_CHARS = { year: 4, month: 7, day: 10 };

/** As much of a date as is known: `2026`, `2026-05`, `2026-05-04` or `unknown`. */
export function formatDate(at: Date | number, utcOffset: number, precision: DatePrecision): string {
  return precision === "unknown" ? precision : formatTime(at, utcOffset).slice(0, SHOWN_CHARS[precision]);
}

export type Dates = Pick<Statement, "validAt" | "validUntil" | "validAtPrecision" | "validUntilPrecision">;

/** An event fills the period that it happened in. Of one with no date, it is known only that it was over when told. */
export function eventDates(start: Period | null, end: Period | null, saidAt: Date): Dates {
  const [from, until] = [start ?? end, end ?? start];
  return {
    validAt: from && new Date(from.first),
    validUntil: until ? new Date(until.last) : saidAt,
    validAtPrecision: from?.precision ?? "unknown",
    validUntilPrecision: until?.precision ?? "unknown",
  };
}

/**
 * When a plan takes effect. "Next year" does not mean 1 January, nor "later this month" the 1st. Such plans take effect
 * at the end of their period, so that they end no other fact too early.
 */
export function planStart(start: Period | null, saidAt: Date): Pick<Dates, "validAt" | "validAtPrecision"> {
  if (!start) return { validAt: null, validAtPrecision: "unknown" };
  const waits = start.precision === "year" || (start.first <= Number(saidAt) && Number(saidAt) < start.last);
  return { validAt: new Date(waits ? start.last - 1 : start.first), validAtPrecision: start.precision };
}

/**
 * What distinguishes facts that have the same words: two visits to Lisbon are two facts, and so are two appointments.
 * It is the date for an event or a plan, and blank for a state. A plan that will replace a present value, such as a
 * move, counts as a state, so that a new date changes the plan and does not add another.
 *
 * @param date As it was given.
 */
export function occasionOf(kind: FactKind | undefined, date: string | undefined, takesOver: boolean): string {
  if (kind !== "event" && kind !== "plan") return "";
  if (!date) return "unknown";
  return kind === "plan" && takesOver ? "" : date;
}
