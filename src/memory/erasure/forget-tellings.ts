import { and, eq, isNotNull, isNull, lte, notExists, type SQL, sql } from "drizzle-orm";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { facts, spans, tellings, verdicts } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import { type FactRow, factColumns, type TellingRow } from "@/memory/facts/rows";
import { recomputeTimeline } from "@/memory/facts/timeline/recompute-timeline";
import { copyVerdicts, pairOf } from "@/memory/facts/verdicts";
import { NO_WORDS, tombstone, withEarlierWordings } from "./tombstone";

/**
 * Erases the tellings that meet a condition, from `asOf` too. A fact that rested on them alone is deleted, any other
 * keeps its remaining sources, and what they superseded stays closed.
 */
export async function forgetTellings(change: Change, which: SQL): Promise<void> {
  const { tx, datasetId } = change;
  const erased = await tx
    .select()
    .from(tellings)
    .where(and(eq(tellings.datasetId, datasetId), which));
  if (erased.length === 0) return;
  const factIds = new Set(erased.map((telling) => telling.factId));
  const told = await tx.select(factColumns).from(facts).where(isAnyOf(facts.id, factIds));
  const otherwiseTold = await tx
    .selectDistinct({ id: tellings.factId })
    .from(tellings)
    .where(and(isAnyOf(tellings.factId, factIds), sql`(${which}) is not true`));
  const keptIds = new Set(otherwiseTold.map((fact) => fact.id));

  const unfounded = told.filter((fact) => !keptIds.has(fact.id));
  const kept = told.filter((fact) => keptIds.has(fact.id));
  const tombstoned = await withEarlierWordings(tx, unfounded);
  if (kept.length > 0) await thinOut(change, kept, erased);
  await tombstone(change, tombstoned);
  await recomputeTimeline(change, [...factIds, ...tombstoned.map((fact) => fact.id)]);
}

/** Moves the erased tellings of facts that stay to tombstones of their own, which the facts do not conflict with. */
async function thinOut(change: Change, kept: FactRow[], erased: TellingRow[]): Promise<void> {
  const { tx, at, version } = change;
  const pairs = kept.map((fact) => ({ fact, shadowId: newId() }));
  const shadowIds = new Map(pairs.map(({ fact, shadowId }) => [fact.id, shadowId]));
  const shadows = pairs.map(({ fact, shadowId }) => ({ ...fact, ...NO_WORDS, id: shadowId, deletedAt: at, version }));
  await insertMany(tx, facts, shadows);
  await copyVerdicts(change, shadowIds);
  const nonConflict = { conflict: false, kinship: "object", recordedAt: at } as const;
  const nonConflicts = pairs.map(({ fact, shadowId }) => ({ ...pairOf(fact.id, shadowId), ...nonConflict }));
  await insertMany(tx, verdicts, nonConflicts);

  const moved = erased.flatMap((telling) => {
    const factId = shadowIds.get(telling.factId);
    return factId ? [{ ...telling, factId }] : [];
  });
  const movedIds = moved.map((telling) => telling.id);
  await tx.delete(tellings).where(isAnyOf(tellings.id, movedIds));
  await insertMany(tx, tellings, moved);
  await tombstone(change, [...shadows, ...(await bareWordings(change, shadowIds.keys()))]);
  await forgetEarlyBeliefs(change, [...shadowIds.keys()]);
}

/** The wordings that the judge filed as duplicates. They may have come from the erased messages. */
function bareWordings({ tx }: Change, factIds: Iterable<string>): Promise<FactRow[]> {
  const told = subquery.select({ id: tellings.id }).from(tellings).where(eq(tellings.factId, facts.id));
  return tx
    .select(factColumns)
    .from(facts)
    .where(and(isAnyOf(facts.mergedInto, factIds), isNull(facts.deletedAt), notExists(told)));
}

/** A fact was not known before the first of its remaining tellings. */
async function forgetEarlyBeliefs({ tx }: Change, factIds: string[]): Promise<void> {
  const firstTold = sql`(select min(${tellings.recordedAt}) from ${tellings} where ${tellings.factId} = ${facts.id})`;
  await tx.update(facts).set({ recordedAt: firstTold }).where(isAnyOf(facts.id, factIds));
  const knownSince = sql`(select ${facts.recordedAt} from ${facts} where ${facts.id} = ${spans.factId})`;
  const ofFacts = isAnyOf(spans.factId, factIds);
  await tx.delete(spans).where(and(ofFacts, isNotNull(spans.replacedAt), lte(spans.replacedAt, knownSince)));
  await tx
    .update(spans)
    .set({ recordedAt: sql`greatest(${spans.recordedAt}, ${knownSince})` })
    .where(ofFacts);
}
