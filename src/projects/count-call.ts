import { and, eq, notBetween, sql } from "drizzle-orm";
import type { Logger } from "pino";
import { SodaError } from "@/contract/errors";
import { MINUTE_MS, MOST_SKEW_MS } from "@/contract/time";
import type { Caches } from "@/db/caches";
import type { Database } from "@/db/database";
import { describeError } from "@/db/describe-error";
import { apiKeys } from "@/db/schema/projects";

/**
 * An instance writes a key's calls to the database only once they reach this share of its limit, so light use writes
 * nothing.
 */
const REPORTED_SHARE = 0.01;

/** A key's row, as its check read it. */
export type KeyCalls = Pick<typeof apiKeys.$inferSelect, "id" | "calls" | "callsMinute">;

interface Tally {
  /** The calls known to have been made, on any instance. It is never too high. */
  made: number;
  unreported: number;
}

interface Counter {
  db: Database;
  caches: Caches;
  log: Logger;
}

function minuteOf(now: Date): number {
  return Math.floor(now.getTime() / MINUTE_MS);
}

function tallyOf(caches: Caches, key: KeyCalls, minute: number): Tally {
  const current = caches.get("calls by key", () => ({ minute, byKey: new Map<string, Tally>() }));
  if (current.minute !== minute) Object.assign(current, { minute, byKey: new Map() });
  const tally = current.byKey.get(key.id) ?? { made: 0, unreported: 0 };
  current.byKey.set(key.id, tally);
  if (key.callsMinute === minute) tally.made = Math.max(tally.made, key.calls + tally.unreported);
  return tally;
}

async function report(db: Database, keyId: string, minute: number, added: number): Promise<void> {
  const { id, calls, callsMinute } = apiKeys;
  await db
    .update(apiKeys)
    .set({ calls: sql`${added} + case when ${callsMinute} = ${minute} then ${calls} else 0 end`, callsMinute: minute })
    // A later minute is left alone, unless it is so much later that a fast clock wrote it.
    .where(and(eq(id, keyId), notBetween(callsMinute, minute + 1, minute + MOST_SKEW_MS / MINUTE_MS)));
}

export function refuseIfOverLimit({ caches }: Counter, key: KeyCalls, limit: number, now: Date): void {
  const minute = minuteOf(now);
  if (tallyOf(caches, key, minute).made < limit) return;
  const retryAfterMs = (minute + 1) * MINUTE_MS - now.getTime();
  const cure = `Try again in ${Math.ceil(retryAfterMs / 1000)} s, or raise quotas.callsPerMinute.`;
  throw new SodaError("rate_limited", `This API key has made its ${limit} calls for this minute. ${cure}`, {
    retryAfterMs,
  });
}

/**
 * Counts a call against its key's limit for this minute, or refuses it. Other instances' calls arrive with the key's
 * row, and this one's are reported in the background, so a call waits for nothing.
 */
export function countCall(counter: Counter, key: KeyCalls, limit: number, now: Date): void {
  refuseIfOverLimit(counter, key, limit, now);
  const { db, caches, log } = counter;
  const minute = minuteOf(now);
  const tally = tallyOf(caches, key, minute);
  tally.made++;
  tally.unreported++;
  if (tally.unreported < limit * REPORTED_SHARE) return;
  report(db, key.id, minute, tally.unreported).catch((error: unknown) => {
    log.warn({ error: describeError(error) }, "A key's calls could not be reported to other instances.");
  });
  tally.unreported = 0;
}
