import { ar, de, en, es, fi, fr, it, ja, nl, type ParsedResult, pt, ru, sv, zh } from "chrono-node";
import { DAY_MS, MINUTE_MS } from "@/contract/time";
import { type Language, languageOf } from "@/memory/core/text/languages";
import type { Period } from "../view/recall-filter";

export interface Calendar {
  /** What "yesterday" and "last month" are counted from. */
  now: number;
  /** A date with no year is its latest occurrence up to this time. */
  latest: number;
  /** The user's, in minutes. */
  utcOffset: number;
}

/** The parser costs as much as the rest of recall, and every English date that it reads holds one of these. */
const MAY_NAME_A_DATE =
  /\d|day|week|month|year|night|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:\b|uary|ruary|ch|il|e\b|y\b|ust|t\b|tember|ober|ember)|tomorrow/i;
/** A month by itself may be a person, as April and June often are. After one of these words it is a time. */
const BEFORE_A_MONTH =
  /(?<!\p{L})(?:in|during|since|until|till|through|last|next|this|early|late|mid|(?:end|start|beginning|middle|month|week|weekend) of|im|seit|bis|anfang|mitte|ende|en|desde|hasta|em|depuis|nel|sinds|i|в|с)[ -]$/iu;
/** "Sun", "sat" and "wed" are seldom days. */
const SHORT_WEEKDAY = /^(?:on |the )?\p{L}{2,3}$/iu;
const WEEK = /week|woche|seman|semaine|settiman|veck|viik|недел|周|星期|週/i;
const BARE_YEAR = /(?<![\d/.-])\b(?:19|20)\d\d\b(?![/-]|\.\d)/g;
const UP_TO_NOW = /^(?:the )?(?:past|last \d|last (?:few|two|three|four|five|six|couple))/i;

function namesTime(query: string, { text, index, start, end }: ParsedResult): boolean {
  if (/\d/.test(text) || end) return true;
  if (start.isCertain("weekday") && /^\p{sc=Latin}/u.test(text)) return !SHORT_WEEKDAY.test(text);
  const isBareMonth = start.isCertain("month") && !start.isCertain("day") && /^\p{sc=Latin}+$/u.test(text);
  return !isBareMonth || BEFORE_A_MONTH.test(query.slice(Math.max(0, index - 20), index));
}

const PARSERS = { ar, de, en, es, fi, fr, it, ja, nl, pt, ru, sv, zh };

/** English month names by those of each language, made when first needed. */
const monthNames: Partial<Record<Language["code"], Map<string, string>>> = {};

function monthName(locale: string, month: number): string {
  return new Date(Date.UTC(2000, month)).toLocaleString(locale, { month: "long", timeZone: "UTC" }).toLowerCase();
}

/** Several of the parsers read a month only with its day, and the English one reads it alone. */
function withEnglishMonths(query: string, code: Language["code"]): string {
  monthNames[code] ??= new Map(
    Array.from({ length: 12 }, (_, month) => [monthName(code, month), monthName("en", month)]),
  );
  return query.replace(/\p{L}+/gu, (word) => monthNames[code]?.get(word.toLowerCase()) ?? word);
}

function parse(query: string, { now, utcOffset }: Calendar, code: Language["code"]): ParsedResult[] {
  return PARSERS[code].casual
    .parse(query, { instant: new Date(now), timezone: utcOffset })
    .filter((result) => namesTime(query, result));
}

/** The periods that a query names. */
export function namedPeriods(asked: string, calendar: Calendar, { code }: Language = languageOf(asked)): Period[] {
  if (code === "en" && !MAY_NAME_A_DATE.test(asked)) return [];
  let query = asked;
  let results = parse(query, calendar, code);
  if (results.length === 0 && code !== "en") {
    query = withEnglishMonths(asked, code);
    results = query === asked ? [] : parse(query, calendar, "en");
  }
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
  if (WEEK.test(text) && !start.isCertain("weekday"))
    return { from: first.from - 4 * DAY_MS, until: first.from + 7 * DAY_MS };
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
