import { casual, type ParsedResult } from "chrono-node/en";
import { DAY_MS, MINUTE_MS } from "@/contract/time";
import type { Period } from "../view/recall-filter";

export interface Calendar {
  /** What "yesterday" and "last month" are counted from. */
  now: number;
  /** A date with no year is its latest occurrence up to this time. */
  latest: number;
  /** The user's, in minutes. */
  utcOffset: number;
}

/** The parser costs as much as the rest of recall, and every date that it reads holds one of these. */
const MAY_NAME_A_DATE =
  /\d|day|week|month|year|night|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:\b|uary|ruary|ch|il|e\b|y\b|ust|t\b|tember|ober|ember)|tomorrow/i;
const BARE_YEAR = /(?<![\d/.-])\b(?:19|20)\d\d\b(?![/-]|\.\d)/g;
const UP_TO_NOW = /^(?:the )?(?:past|last \d|last (?:few|two|three|four|five|six|couple))/i;

/** The periods that an English query names. */
export function namedPeriods(query: string, calendar: Calendar): Period[] {
  if (!MAY_NAME_A_DATE.test(query)) return [];
  const results = casual.parse(query, { instant: new Date(calendar.now), timezone: calendar.utcOffset });
  const years = Array.from(query.matchAll(BARE_YEAR))
    .filter(
      ({ index }) => !results.some((result) => index >= result.index && index < result.index + result.text.length),
    )
    .map(([year]) => ({ from: Date.UTC(Number(year), 0), until: Date.UTC(Number(year) + 1, 0) }));
  const shift = calendar.utcOffset * MINUTE_MS;
  return [...results.flatMap((result) => periodOf(result, calendar) ?? []), ...years]
    .map(({ from, until }) => ({ from: from - shift, until: until - shift }))
    .filter(({ from, until }) => from >= Date.UTC(1000, 0) && until < Date.UTC(9999, 0));
}

/** On the user's clock, read as if it were UTC. */
function periodOf({ start, end, text }: ParsedResult, calendar: Calendar): Period | null {
  const first = stretchOf(start, calendar);
  if (!first) return null;
  if (end) return { from: first.from, until: Math.max(first.until, stretchOf(end, calendar)?.until ?? 0) };
  if (UP_TO_NOW.test(text)) return { from: first.from, until: calendar.now + DAY_MS };
  if (/week/i.test(text)) return { from: first.from - 4 * DAY_MS, until: first.from + 7 * DAY_MS };
  return first;
}

/** The day, month or year that is meant. A time of day by itself names none. */
function stretchOf(date: ParsedResult["start"], { latest, utcOffset }: Calendar): Period | null {
  const month = (date.get("month") ?? 1) - 1;
  const day = date.get("day") ?? 1;
  let year = date.get("year") ?? 0;
  if (date.isCertain("month") && !date.isCertain("year")) {
    year = new Date(latest + utcOffset * MINUTE_MS).getUTCFullYear();
    if (Date.UTC(year, month, date.isCertain("day") ? day : 1) > latest + DAY_MS) year--;
  }
  if (date.isCertain("day") || date.isCertain("weekday")) {
    return { from: Date.UTC(year, month, day), until: Date.UTC(year, month, day + 1) };
  }
  if (date.isCertain("month")) return { from: Date.UTC(year, month), until: Date.UTC(year, month + 1) };
  return date.isCertain("year") ? { from: Date.UTC(year, 0), until: Date.UTC(year + 1, 0) } : null;
}
