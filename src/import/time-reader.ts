import { strict } from "chrono-node/en";
import { DAY_MS, formatTime, MINUTE_MS } from "@/contract/time";
import { type DateOrder, quoted, type ReadOptions, textOf, Unreadable } from "./entries";
import { offsetAtWall, offsetIn, type Zone, zoneNamed } from "./time-zone";

type Day = [year: number, month: number, day: number];

const NUMERIC_DATE =
  /^(?:[a-z]{3,9}\.?,?\s+)?(\d{1,4})\s?([-/.年])\s?(\d\d?)\s?[-/.月]\s?(\d{1,4})日?\.?(?:T|[\s,_]+(?:at\s+)?|$)(.*)$/i;
const COMPACT_DATE = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T ]?(\d\d):?(\d\d):?(\d\d)?([Z+-].*)?)?$/;
const CLOCK = /^(\d\d?)[:.h](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\.?)?\s*(.*)$/i;
/** In characters. The patterns below would take seconds over a page of text. */
const LONGEST_TIME = 200;
/** A spreadsheet counts days from here. */
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

const ORDER_NAMES = { dmy: "day first", mdy: "month first", ymd: "year first" };

function isDay([year, month, day]: Day): boolean {
  const date = new Date(Date.UTC(year, month - 1, day));
  return year >= 1000 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
}

function dayIn(order: DateOrder, [a, b, c]: Day): Day {
  const [year, month, day] = { dmy: [c, b, a], mdy: [c, a, b], ymd: [a, b, c] }[order] as Day;
  return [year < 100 ? year + (year < 70 ? 2000 : 1900) : year, month, day];
}

function unreadable(written: unknown): Unreadable {
  return new Unreadable(`${quoted(written)} is not a time that Soda can read. Write it as 2024-03-10T14:05:00Z.`);
}

/** Reads a file's times. Whether 01/02/2024 is in January is known only once the whole file has been seen. */
export class TimeReader {
  /** The first date that could be read in two ways, and how. */
  doubt: { written: string; orders: DateOrder[] } | null = null;
  /** Whether any time had no offset, and no zone was named. */
  assumedUtc = false;
  private orders: DateOrder[];
  private readonly zone: Zone;

  constructor(private readonly options: ReadOptions) {
    this.orders = options.dateOrder ? [options.dateOrder] : ["dmy", "mdy", "ymd"];
    this.zone = zoneNamed(options.timezone);
  }

  /** Whether the file's other dates have left the doubtful one with one reading. */
  get settled(): boolean {
    return this.doubt === null || this.orders.length === 1;
  }

  /** An ISO time with its offset. */
  read(written: unknown): string {
    const text = textOf(written).trim();
    if (text.length > LONGEST_TIME) throw unreadable(written);
    const compact = COMPACT_DATE.exec(text);
    if (compact) {
      const [, year, month, day, hour = "00", minute = "00", second = "00", zone = ""] = compact;
      if (isDay([Number(year), Number(month), Number(day)]) && text.length !== 10 && text.length !== 13) {
        return this.read(`${year}-${month}-${day}T${hour}:${minute}:${second}${zone}`);
      }
    }
    if (/^\d+([.,]\d+)?$/.test(text)) return this.fromNumber(Number(text.replace(",", ".")), written);
    const [, a = "", , b, c = "", clock = ""] = NUMERIC_DATE.exec(text) ?? [];
    if (a === "") return this.fromWords(text);
    const parts: Day = [Number(a), Number(b), Number(c)];
    const day = a.length === 4 ? parts : this.dayOf(parts, c.length === 4, text);
    if (!isDay(day)) throw new Unreadable(`${quoted(text)} names a day that does not exist.`);
    return this.atClock(day, clock, text);
  }

  private dayOf(parts: Day, yearIsLast: boolean, written: string): Day {
    const fits = (order: DateOrder): boolean => !(yearIsLast && order === "ymd") && isDay(dayIn(order, parts));
    const orders = this.orders.filter(fits);
    const [order] = orders;
    if (!order) {
      const expected = this.orders.map((each) => ORDER_NAMES[each]).join(" or ");
      const source = this.options.dateOrder ? "as --date-order says" : "as other dates in the file are";
      const why = this.orders.length === 3 ? "" : ` when it is read ${expected}, ${source}`;
      throw new Unreadable(`${quoted(written)} names no day${why}.`);
    }
    this.orders = orders;
    if (new Set(orders.map((each) => String(dayIn(each, parts)))).size > 1) this.doubt ??= { written, orders };
    return dayIn(order, parts);
  }

  private atClock([year, month, day]: Day, clock: string, written: string): string {
    const match = CLOCK.exec(clock || "0:00");
    if (!match) throw unreadable(written);
    const [, hours, minutes, seconds = 0, fraction = 0, half, zone = ""] = match;
    const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
    if (Number(hours) > (half ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 59) throw unreadable(written);
    const ms = Math.floor(Number(`0.${fraction}`) * 1000 + 1e-6);
    const offset = offsetIn(zone.replace(/\s*[[(].*[\])]$|(?<=\d) UTC$/, ""));
    if (zone !== "" && offset === null) {
      throw new Unreadable(
        `${quoted(written)} has a time zone that Soda cannot be sure of. Write an offset, such as -05:00.`,
      );
    }
    return this.onWall(Date.UTC(year, month - 1, day, hour, Number(minutes), Number(seconds), ms), offset);
  }

  private onWall(wall: number, stated: number | null): string {
    this.assumedUtc ||= stated === null && this.options.timezone === undefined;
    const offset = stated ?? offsetAtWall(this.zone, wall);
    return formatTime(wall - offset * MINUTE_MS, offset);
  }

  /** The units lie a thousandfold apart, so only one puts the number between 1973 and 2286. */
  private fromNumber(number: number, written: unknown): string {
    if (number > 25_000 && number < 80_000) {
      return this.onWall(SPREADSHEET_EPOCH + Math.round((number * DAY_MS) / 1000) * 1000, null);
    }
    const ms = [number * 1000, number, number / 1e3, number / 1e6].find((each) => each >= 1e11 && each < 1e13);
    if (ms === undefined) throw unreadable(written);
    return formatTime(Math.round(ms), this.zone(ms));
  }

  /** With the month in English. A year is needed, and nothing else may be left over. */
  private fromWords(text: string): string {
    const plain = text.replace(/\s+/g, " ").replace(/ \(.*\)$/, "");
    const [found] = /[a-z]{3}/i.test(plain) ? strict.parse(plain) : [];
    const rest = found ? plain.replace(found.text, "").replace(/^[a-z]{3,9}\.?,? ?$/i, "") : plain;
    if (!found?.start.isCertain("year") || !found.start.isCertain("day") || found.end || rest !== "")
      throw unreadable(text);
    const part = (name: "year" | "month" | "day" | "hour" | "minute" | "second" | "millisecond"): number =>
      found.start.isCertain(name) ? (found.start.get(name) ?? 0) : 0;
    const wall = Date.UTC(
      part("year"),
      part("month") - 1,
      part("day"),
      part("hour"),
      part("minute"),
      part("second"),
      part("millisecond"),
    );
    return this.onWall(wall, found.start.isCertain("timezoneOffset") ? found.start.get("timezoneOffset") : null);
  }
}
