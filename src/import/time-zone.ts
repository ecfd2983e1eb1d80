import { SodaError } from "@/contract/errors";
import { DAY_MS, MINUTE_MS } from "@/contract/time";

/** Minutes east of UTC at an instant. */
export type Zone = (at: number) => number;

/** Reads Z, UTC, +02:00, -0700 or GMT+2. Null for anything else. */
export function offsetIn(text: string): number | null {
  const match = /^(?:Z|(?:UTC?|GMT)?\s*(?:([+\u2212-])(\d\d?)(?::?(\d\d))?(?::\d\d)?)?)$/i.exec(text);
  if (!match || text === "") return null;
  const [, sign, hours = 0, minutes = 0] = match;
  const offset = Number(hours) * 60 + Number(minutes);
  return sign === undefined || sign === "+" ? offset : 0 - offset;
}

/** Clocks change on a quarter of an hour, and asking Intl for each of 100,000 times would take seconds. */
const STEP_MS = 15 * MINUTE_MS;

export function zoneNamed(name = "UTC"): Zone {
  const fixed = offsetIn(name);
  if (fixed !== null) return () => fixed;
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en", { timeZone: name, timeZoneName: "longOffset" });
  } catch {
    throw new SodaError("invalid", `--timezone does not know ${name}. Give one such as Europe/Tallinn or -07:00.`);
  }
  const known = new Map<number, number>();
  return (at) => {
    const step = Math.floor(at / STEP_MS);
    const offset = known.get(step) ?? offsetIn(format.format(step * STEP_MS).replace(/^.*GMT/, "GMT")) ?? 0;
    known.set(step, offset);
    return offset;
  };
}

/** The offset of a zone's clocks when they showed `wall`, which is read as if in UTC. A repeated hour is its first. */
export function offsetAtWall(zone: Zone, wall: number): number {
  const before = zone(wall - DAY_MS);
  return zone(wall - before * MINUTE_MS) === before ? before : zone(wall + DAY_MS);
}
