import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { isAnyOf } from "@/db/many";
import { facts, tellings, verdicts } from "@/db/schema/facts";
import type { Change } from "../../datasets/change-dataset";
import type { Claim, Evidence, Verdict } from "./types";

export interface StoredClaim extends Claim {
  deleted: boolean;
}

export interface StoredEvidence extends Omit<Evidence, "minConfidence"> {
  claims: StoredClaim[];
}

/** A time as a number, which spares the driver parsing thousands of dates. */
export function epochMs<Value extends number | null>(column: PgColumn): SQL<Value> {
  return sql`round(date_part('epoch', ${column}) * 1000)`;
}

/** The evidence on these facts and on all that they can reach through one-value slots and verdicts. */
export async function loadEvidence(change: Change, factIds: Iterable<string>): Promise<StoredEvidence> {
  const claims = new Map<string, StoredClaim>();
  const found = new Map<string, Verdict>();
  let frontier = [...factIds];
  while (frontier.length > 0) {
    const added = (await withSlotMates(change, frontier)).filter((claim) => !claims.has(claim.id));
    for (const claim of added) claims.set(claim.id, claim);
    const ids = added.map((claim) => claim.id);
    const linked = await change.tx
      .select()
      .from(verdicts)
      .where(or(isAnyOf(verdicts.factId, ids), isAnyOf(verdicts.otherFactId, ids)));
    for (const verdict of linked) found.set(verdict.factId + verdict.otherFactId, verdict);
    frontier = linked.flatMap((verdict) => [verdict.factId, verdict.otherFactId]).filter((id) => !claims.has(id));
  }

  const told = await change.tx
    .select({
      factId: tellings.factId,
      saidAt: epochMs<number>(tellings.saidAt),
      validAt: epochMs(tellings.validAt),
      validUntil: epochMs(tellings.validUntil),
      utcOffset: tellings.utcOffset,
      sequence: tellings.sequence,
      position: tellings.position,
      tiebreak: tellings.tiebreak,
      ends: tellings.ends,
      confidence: tellings.confidence,
    })
    .from(tellings)
    .where(and(isAnyOf(tellings.factId, claims.keys()), isNull(tellings.withdrawnAt)));
  return { claims: [...claims.values()], tellings: told, verdicts: [...found.values()] };
}

async function withSlotMates({ tx, datasetId }: Change, factIds: string[]): Promise<StoredClaim[]> {
  const columns = {
    id: facts.id,
    slot: facts.slot,
    scope: facts.scope,
    exclusive: facts.exclusive,
    deleted: sql<boolean>`${facts.deletedAt} is not null`,
  };
  const named = await tx.select(columns).from(facts).where(isAnyOf(facts.id, factIds));
  const oneValue = named.filter((fact) => fact.exclusive);
  const slots = new Set(oneValue.map((fact) => fact.slot));
  const scopes = new Set(oneValue.map((fact) => fact.scope));
  const inSlots = and(eq(facts.datasetId, datasetId), isAnyOf(facts.slot, slots), isAnyOf(facts.scope, scopes));
  const mates = slots.size === 0 ? [] : await tx.select(columns).from(facts).where(inSlots);
  return [...named.filter((fact) => !fact.exclusive), ...mates].map(({ id, slot, scope, exclusive, deleted }) => ({
    id,
    oneValueSlot: exclusive ? slot + scope : null,
    deleted,
  }));
}
