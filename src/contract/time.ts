export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;

/** How far into a day `validAt` and `asOf` look: just before the last millisecond, where what lasts through that day ends. */
export const DAY_END_MS = DAY_MS - 2;

/** An instant, with the offset of the clock that it was read from. The offset decides which day it was. */
export interface LocalTime {
  at: Date;
  /** Minutes east of UTC. */
  utcOffset: number;
}

/** Reads an ISO time with an offset, or a bare date, which is that day's midnight at `dateOffset`. */
export function parseTime(iso: string, dateOffset = 0): LocalTime {
  if (!iso.includes("T")) return { at: new Date(Date.parse(iso) - dateOffset * MINUTE_MS), utcOffset: dateOffset };
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):(\d\d)$/.exec(iso) ?? [];
  const offset = Number(hours) * 60 + Number(minutes);
  return { at: new Date(iso), utcOffset: sign === "-" ? 0 - offset : offset };
}

/** Reads when something ended. What begins and ends on one bare date lasts that whole day. */
export function parseEnd(iso: string, start: string | undefined, dateOffset = 0): LocalTime {
  const { at, utcOffset } = parseTime(iso, dateOffset);
  const isOneDay = iso === start && !iso.includes("T");
  return { at: isOneDay ? new Date(at.getTime() + DAY_MS - 1) : at, utcOffset };
}

/** An ISO time whose first ten characters are the user's own day. */
export function formatTime(at: Date | number, utcOffset = 0): string {
  const local = new Date(Number(at) + utcOffset * MINUTE_MS).toISOString();
  if (utcOffset === 0) return local;
  const offset = new Date(Math.abs(utcOffset) * MINUTE_MS).toISOString().slice(11, 16);
  return `${local.slice(0, -1)}${utcOffset < 0 ? "-" : "+"}${offset}`;
}

export function formatDay(at: Date | number, utcOffset = 0): string {
  return formatTime(at, utcOffset).slice(0, 10);
}

/** How far two machines' clocks may differ without either being wrong. */
export const MOST_SKEW_MS = 5 * MINUTE_MS;

/** Whether a time lies further ahead of `now` than two sound clocks differ. */
export function isAhead(time: Date, now: Date): boolean {
  return time.getTime() - now.getTime() > MOST_SKEW_MS;
}
