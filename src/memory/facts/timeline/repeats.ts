import { and, desc, eq, isNull, not, type SQL, sql } from "drizzle-orm";
import { addToGroup, groupBy } from "@/contract/group-by";
import { isAnyOf } from "@/db/many";
import { preparedSelect } from "@/db/prepared";
import { facts, latestTime, tellings } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import type { TellingRow } from "../rows";
import { loadEvidence, type StoredEvidence } from "./load-evidence";
import { bySaidOrder } from "./said-order";
import { loadSpans } from "./store-spans";
import type { Telling } from "./types";

/*
 * An app that writes "lives in Ghent" at every sign-in adds a telling each time. Say that the last telling about the
 * user's home, on Monday, was the same, and that none names a date after Monday. Applying Monday's gave Ghent all the
 * time from then on, so Tuesday's has nothing left to take. Only the tellings since Monday were read to learn that.
 */

/** A fact with no more tellings than this is as quickly read whole. */
export const OFTEN_TOLD = 20;

function shapeOf(telling: Telling): string {
  const { factId, kind, validAt, validUntil, validAtPrecision, validUntilPrecision, utcOffset, exclusive } = telling;
  const dates = [validAt, validUntil, validAtPrecision, validUntilPrecision, utcOffset, telling.untilOffset];
  return [factId, kind, ...dates, exclusive, telling.ends, telling.voids].join();
}

/** Whether it says only that something holds, or that it happened on a given date. */
function isPlain({ kind, validAt, validUntil, ends, voids }: Telling): boolean {
  return !ends && voids === null && (kind === "event" ? validAt !== null : kind !== "plan" && validUntil === null);
}

/**
 * Whether `added`, all of one fact, leave every span as it is. `earlier` are the other tellings of that fact and of all
 * that it can conflict with, as far back as the fact's last. `confidence` is the fact's so far.
 */
export function onlyRepeat(
  added: Telling[],
  earlier: Telling[],
  { confidence, minConfidence }: { confidence: number; minConfidence: number },
): boolean {
  const last = earlier.toSorted(bySaidOrder).at(-1);
  if (!last || !isPlain(last) || last.confidence < minConfidence) return false;
  const isPast = (time: number | null): boolean => time === null || time <= last.saidAt;
  const repeats = (telling: Telling): boolean =>
    bySaidOrder(last, telling) < 0 &&
    shapeOf(telling) === shapeOf(last) &&
    telling.confidence >= minConfidence &&
    telling.confidence <= confidence;
  return added.every(repeats) && earlier.every(({ validAt, validUntil }) => isPast(validAt) && isPast(validUntil));
}

/** For each fact, a key that it shares with all that it reaches through one-value slots and verdicts. */
function componentsOf({ claims, verdicts }: StoredEvidence): Map<string, string> {
  const neighbours = new Map<string, string[]>();
  const links = [
    ...claims.map(({ id, oneValueSlot }): [string, string] => [id, oneValueSlot ?? id]),
    ...verdicts.map(({ factId, otherFactId }): [string, string] => [factId, otherFactId]),
  ];
  for (const [one, other] of links) {
    addToGroup(neighbours, one, other);
    addToGroup(neighbours, other, one);
  }
  const components = new Map<string, string>();
  for (const first of neighbours.keys()) {
    const reached = new Set(components.has(first) ? [] : [first]);
    for (const id of reached) {
      components.set(id, first);
      for (const next of neighbours.get(id) ?? []) reached.add(next);
    }
  }
  return components;
}

function latestTimes(condition?: SQL) {
  return subquery
    .select({ time: latestTime(tellings) })
    .from(tellings)
    .where(and(eq(tellings.factId, sql`facts.id`), isNull(tellings.withdrawnAt), condition))
    .orderBy(desc(latestTime(tellings)))
    .limit(1);
}

/** Those of the facts that were told often, each with the latest time that its other tellings name. */
const oftenTold = preparedSelect(
  "often_told",
  subquery
    .select({
      id: facts.id,
      latest: sql`${latestTimes(not(isAnyOf(tellings.id, sql.placeholder("addedIds"))))}`.mapWith(tellings.saidAt),
    })
    .from(facts)
    .where(and(isAnyOf(facts.id, sql.placeholder("factIds")), sql`${latestTimes().offset(OFTEN_TOLD)} is not null`)),
);

/** The facts whose spans these stored tellings leave as they are, each with its new sentence if it has one. */
export async function findRepeats(
  change: Change,
  added: TellingRow[],
  minConfidence: number,
): Promise<Map<string, string | null>> {
  const repeated = new Map<string, string | null>();
  const keys = { addedIds: added.map(({ id }) => id), factIds: [...new Set(added.map(({ factId }) => factId))] };
  const often = (await oftenTold(change.tx, keys)).filter(({ latest }) => latest !== null);
  if (often.length === 0) return repeated;
  const ids = new Set(often.map(({ id }) => id));
  const since = new Date(Math.min(...often.map(({ latest }) => Number(latest))));
  const evidence = await loadEvidence(change, ids, since, { recentTellings: true });
  const claims = evidence.claims.filter(({ id }) => ids.has(id));
  const spans = groupBy(await loadSpans(change, claims), ({ factId }) => factId);

  const components = componentsOf(evidence);
  const byComponent = groupBy(evidence.tellings, ({ factId }) => components.get(factId));
  const addedTo = groupBy(added, ({ factId }) => factId);
  for (const { id, text } of claims) {
    const addedIds = new Set(addedTo.get(id)?.map((telling) => telling.id));
    const near = byComponent.get(components.get(id)) ?? [];
    const own = near.filter((telling) => addedIds.has(telling.id)).sort(bySaidOrder);
    const earlier = near.filter((telling) => !addedIds.has(telling.id));
    const confidence = spans.get(id)?.[0]?.confidence ?? 0;
    if (own.length < addedIds.size || !onlyRepeat(own, earlier, { confidence, minConfidence })) continue;
    const sentence = own.findLast((telling) => telling.text !== null)?.text ?? text;
    repeated.set(id, sentence === text ? null : sentence);
  }
  return repeated;
}
