import { and, eq, gte, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { instant } from "@/db/instant";
import { isAnyOf } from "@/db/many";
import { facts, latestTime, spans, tellings, verdicts } from "@/db/schema/facts";
import type { Change } from "@/memory/core/change-dataset";
import type { Evidence, Telling, TimelineFact, Verdict } from "./types";

export interface StoredFact extends TimelineFact {
  deleted: boolean;
  text: string | null;
}

export interface StoredEvidence extends Omit<Evidence, "minConfidence"> {
  claims: StoredFact[];
  tellings: (Telling & { id: string })[];
  /** Whether values that were long over are left out. */
  partial: boolean;
}

/** A slot with fewer values is quicker read whole. */
export const LONG_SLOT = 100;

/** A time as a number, which spares the driver parsing thousands of dates. */
export function epochMs<Value extends number | null>(column: PgColumn): SQL<Value> {
  return sql`round(date_part('epoch', ${column}) * 1000)`;
}

function namesTimeSince(since: Date): SQL {
  return gte(latestTime(tellings), instant(since));
}

/** The first condition follows from the second, and is the one that an index serves. */
export function isToldSince(since: Date): SQL | undefined {
  return and(namesTimeSince(since), gte(tellings.saidAt, since));
}

/**
 * The evidence on these facts and on all that they can reach through one-value slots and verdicts. With `since`, a
 * long slot gives only the values that held or were told since then. With `recentTellings` too, only the tellings that
 * name such a time are read.
 */
export async function loadEvidence(
  change: Change,
  factIds: Iterable<string>,
  since?: Date,
  { recentTellings = false } = {},
): Promise<StoredEvidence> {
  let partial = false;
  const claims = new Map<string, StoredFact>();
  const found = new Map<string, Verdict>();
  let frontier = [...factIds];
  while (frontier.length > 0) {
    const reached = await withSlotMates(change, frontier, since);
    partial ||= reached.partial;
    const added = reached.claims.filter((claim) => !claims.has(claim.id));
    for (const claim of added) claims.set(claim.id, claim);
    const ids = added.map((claim) => claim.id);
    const linked = await change.tx
      .select()
      .from(verdicts)
      .where(or(isAnyOf(verdicts.factId, ids), isAnyOf(verdicts.otherFactId, ids)));
    for (const verdict of linked) {
      found.set(verdict.factId + verdict.otherFactId, { ...verdict, saidUntil: verdict.saidUntil?.getTime() ?? null });
    }
    frontier = linked.flatMap((verdict) => [verdict.factId, verdict.otherFactId]).filter((id) => !claims.has(id));
  }

  const told = await change.tx
    .select({
      id: tellings.id,
      factId: tellings.factId,
      saidAt: epochMs<number>(tellings.saidAt),
      validAt: epochMs(tellings.validAt),
      validUntil: epochMs(tellings.validUntil),
      utcOffset: tellings.utcOffset,
      sequence: tellings.sequence,
      position: tellings.position,
      tiebreak: tellings.tiebreak,
      ends: tellings.ends,
      kind: tellings.kind,
      text: tellings.text,
      voids: tellings.voids,
      validAtPrecision: tellings.validAtPrecision,
      validUntilPrecision: tellings.validUntilPrecision,
      exclusive: sql<
        boolean | null
      >`case when ${tellings.additive} then false when ${tellings.exclusiveKey} is not null then true end`,
      confidence: tellings.confidence,
    })
    .from(tellings)
    .where(
      and(
        isAnyOf(tellings.factId, claims.keys()),
        isNull(tellings.withdrawnAt),
        since && recentTellings ? namesTimeSince(since) : undefined,
      ),
    );
  return { claims: [...claims.values()], tellings: told, verdicts: [...found.values()], partial };
}

async function withSlotMates(
  { tx, datasetId }: Change,
  factIds: string[],
  since?: Date,
): Promise<Pick<StoredEvidence, "claims" | "partial">> {
  const claimsWhere = (condition: SQL | undefined) =>
    tx
      .select({
        id: facts.id,
        slot: facts.slot,
        scope: facts.scope,
        exclusive: facts.exclusive,
        text: facts.text,
        at: facts.deletedAt,
      })
      .from(facts)
      .where(condition);
  const named = await claimsWhere(isAnyOf(facts.id, factIds));
  const oneValue = named.filter((fact) => fact.exclusive);
  const slots = new Set(oneValue.map((fact) => fact.slot));
  const scopes = new Set(oneValue.map((fact) => fact.scope));
  const inSlots = and(eq(facts.datasetId, datasetId), isAnyOf(facts.slot, slots), isAnyOf(facts.scope, scopes));

  const most = since ? oneValue.length + slots.size * LONG_SLOT : 2 ** 31;
  const some = slots.size === 0 ? [] : await claimsWhere(inSlots).limit(most + 1);
  const recent = since && some.length > most ? await claimsWhere(and(inSlots, mattersSince(since))) : null;
  const claims = [...named, ...(recent ?? some)].map(({ id, slot, scope, exclusive, text, at }) => ({
    id,
    text,
    oneValueSlot: exclusive ? slot + scope : null,
    deleted: at !== null,
  }));
  return { claims, partial: recent !== null };
}

/** Picks the facts that held or were told since then. A tombstone has no spans to judge by, so it is always picked. */
function mattersSince(since: Date): SQL | undefined {
  const reaches = and(isNull(spans.replacedAt), or(isNull(spans.validUntil), gte(spans.validUntil, since)));
  return or(
    isNotNull(facts.deletedAt),
    sql`exists (select from ${spans} where ${spans.factId} = ${facts.id} and ${reaches})`,
    sql`exists (select from ${tellings} where ${tellings.factId} = ${facts.id} and ${isToldSince(since)})`,
  );
}
