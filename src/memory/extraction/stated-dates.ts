import { DAY_MS, MINUTE_MS } from "@/contract/time";
import type { Statement } from "@/memory/facts/statement";
import type { ExtractedFact } from "./extraction-reply";

/** The first and last millisecond of a day, a month or a year on the speaker's clock. Null for anything else. */
function periodOf(text: string, utcOffset: number): { first: number; last: number } | null {
  const [, year, month, day] = /^([1-8]\d{3})(?:-(\d\d)(?:-(\d\d)(?:[T ].*)?)?)?$/.exec(text.trim()) ?? [];
  const iso = `${year}-${month ?? "01"}-${day ?? "01"}`;
  const start = new Date(`${iso}T00:00Z`);
  // JavaScript rolls 30 February over into March.
  if (start.toJSON()?.slice(0, 10) !== iso) return null;
  const end = day ? start.getTime() + DAY_MS : Date.UTC(Number(year), month ? Number(month) : 12);
  const shift = utcOffset * MINUTE_MS;
  return { first: start.getTime() - shift, last: end - shift - 1 };
}

/** The dates of a statement. A date that cannot be read is as good as none: the fact is kept. */
export function statedDates(
  { from, until, state }: Pick<ExtractedFact, "from" | "until" | "state">,
  { createdAt, utcOffset }: { createdAt: Date; utcOffset: number },
): Pick<Statement, "validAt" | "validUntil"> {
  const said = createdAt.getTime();
  const start = periodOf(from, utcOffset)?.first;
  const stated = periodOf(until, utcOffset);
  const lastDay = stated && (start === undefined || start <= stated.last) ? stated : null;
  // "I quit today" is over as it is said, not at midnight.
  const overAlready = state === "over" && (lastDay?.first ?? said) <= said;
  const end = overAlready ? Math.min(lastDay?.last ?? said, said) : lastDay?.last;
  // It ended on an unknown day. With its start, it would claim every day until now, and displace what did hold.
  const endIsUnknown = overAlready && !lastDay;
  const startsInTime = start !== undefined && !endIsUnknown && (end === undefined || start < end);
  return { validAt: startsInTime ? new Date(start) : null, validUntil: end === undefined ? null : new Date(end) };
}

/** "I also lived in Ghent until 1999" tells of an earlier stay, and is no news that the present one has ended. */
export function isLongOver(validUntil: Date | null, saidAt: Date): boolean {
  return validUntil !== null && saidAt.getTime() - validUntil.getTime() > 365 * DAY_MS;
}
