import { and, eq, gte, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { isAnyOf } from "@/db/many";
import { preparedSelect } from "@/db/prepared";
import { facts, latestTime, spans, tellings, verdicts } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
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

const param = sql.placeholder;
const SINCE = sql`${param("since")}::text::timestamptz`;
const NAMES_TIME_SINCE = gte(latestTime(tellings), SINCE);

/** For a prepared query that takes `since`. The first condition follows from the second, and is the one that an index serves. */
export const IS_TOLD_SINCE = and(NAMES_TIME_SINCE, gte(tellings.saidAt, SINCE));

const verdictsOn = preparedSelect(
  "verdicts_on",
  subquery
    .select()
    .from(verdicts)
    .where(or(isAnyOf(verdicts.factId, param("ids")), isAnyOf(verdicts.otherFactId, param("ids")))),
);

function tellingsWhere(condition?: SQL) {
  return subquery
    .select({
      id: tellings.id,
      factId: tellings.factId,
      saidAt: epochMs<number>(tellings.saidAt),
      validAt: epochMs(tellings.validAt),
      validUntil: epochMs(tellings.validUntil),
      utcOffset: tellings.utcOffset,
      untilOffset: tellings.untilOffset,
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
    .where(and(isAnyOf(tellings.factId, param("ids")), isNull(tellings.withdrawnAt), condition));
}

const allTellings = preparedSelect("all_tellings", tellingsWhere());
const tellingsSince = preparedSelect("tellings_since", tellingsWhere(NAMES_TIME_SINCE));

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
    const linked = await verdictsOn(change.tx, { ids });
    for (const verdict of linked) {
      found.set(verdict.factId + verdict.otherFactId, { ...verdict, saidUntil: verdict.saidUntil?.getTime() ?? null });
    }
    frontier = linked.flatMap((verdict) => [verdict.factId, verdict.otherFactId]).filter((id) => !claims.has(id));
  }

  const readTellings = since && recentTellings ? tellingsSince : allTellings;
  const told = await readTellings(change.tx, { ids: [...claims.keys()], since: since?.toISOString() });
  return { claims: [...claims.values()], tellings: told, verdicts: [...found.values()], partial };
}

function claimsWhere(condition: SQL | undefined) {
  const { id, slot, scope, exclusive, text, deletedAt } = facts;
  return subquery.select({ id, slot, scope, exclusive, text, at: deletedAt }).from(facts).where(condition);
}

const IN_SLOTS = and(
  eq(facts.datasetId, param("datasetId")),
  isAnyOf(facts.slot, param("slots")),
  isAnyOf(facts.scope, param("scopes")),
);
const REACHES_SINCE = and(isNull(spans.replacedAt), or(isNull(spans.validUntil), gte(spans.validUntil, SINCE)));
/** Picks the facts that held or were told since then. A tombstone has no spans to judge by, so it is always picked. */
const MATTERS_SINCE = or(
  isNotNull(facts.deletedAt),
  sql`exists (select from ${spans} where ${spans.factId} = ${facts.id} and ${REACHES_SINCE})`,
  sql`exists (select from ${tellings} where ${tellings.factId} = ${facts.id} and ${IS_TOLD_SINCE})`,
);

const claimsById = preparedSelect("claims_by_id", claimsWhere(isAnyOf(facts.id, param("factIds"))));
const claimsInSlots = preparedSelect("claims_in_slots", claimsWhere(IN_SLOTS).limit(param("limit")));
const recentClaims = preparedSelect("recent_claims", claimsWhere(and(IN_SLOTS, MATTERS_SINCE)));

async function withSlotMates(
  { tx, datasetId }: Change,
  factIds: string[],
  since?: Date,
): Promise<Pick<StoredEvidence, "claims" | "partial">> {
  const named = await claimsById(tx, { factIds });
  const oneValue = named.filter((fact) => fact.exclusive);
  const slots = [...new Set(oneValue.map((fact) => fact.slot))];
  const inSlots = { datasetId, slots, scopes: [...new Set(oneValue.map((fact) => fact.scope))] };

  const most = since ? oneValue.length + slots.length * LONG_SLOT : 2 ** 31;
  const some = slots.length === 0 ? [] : await claimsInSlots(tx, { ...inSlots, limit: most + 1 });
  const recent =
    since && some.length > most ? await recentClaims(tx, { ...inSlots, since: since.toISOString() }) : null;
  const claims = [...named, ...(recent ?? some)].map(({ id, slot, scope, exclusive, text, at }) => ({
    id,
    text,
    oneValueSlot: exclusive ? slot + scope : null,
    deleted: at !== null,
  }));
  return { claims, partial: recent !== null };
}
