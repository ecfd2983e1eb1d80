import { and, eq, isNotNull, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/many";
import { entities, facts, spans, tellings } from "@/db/schema/facts";
import type { Change } from "@/memory/core/change-dataset";
import { draftClaims } from "@/memory/facts/claims/draft-claims";
import { claimedBy, handOver, reword } from "@/memory/facts/correct/hand-over";
import { type FactRow, factColumns } from "@/memory/facts/rows";
import { recomputeTimeline } from "@/memory/facts/timeline/recompute-timeline";
import { isBelievedFact } from "@/memory/facts/visibility";

/** Brings another dataset's facts onto the changed one's timeline. Returns how many of them were believed. */
export async function moveFacts(change: Change, sourceId: string): Promise<number> {
  const { tx, datasetId, version, at } = change;
  await moveEntities(change, sourceId);
  const believed = await tx
    .select(factColumns)
    .from(facts)
    .where(and(eq(facts.datasetId, sourceId), isBelievedFact()));
  // Look for the target's own copies before the facts move, or each would match itself.
  const successors = await reword(change, await knownOtherwise(change, believed));

  const ids: string[] = [];
  await change.inParts(facts.id, eq(facts.datasetId, sourceId), async (part) => {
    const moved = await tx
      .update(facts)
      .set({ datasetId, version, recordedAt: at, consolidated: isNotNull(facts.deletedAt) })
      .where(part)
      .returning({ id: facts.id });
    const some = moved.map(({ id }) => id);
    await tx.delete(spans).where(isAnyOf(spans.factId, some));
    await tx.update(tellings).set({ datasetId, recordedAt: at }).where(isAnyOf(tellings.factId, some));
    for (const id of some) ids.push(id);
  });
  if (ids.length === 0) return 0;
  if (successors.size > 0) await handOver(change, successors, "merged");
  await recomputeTimeline(change, ids);
  return believed.length;
}

/** The claims that the dataset already has, or that name an entity which it knows by another name. */
async function knownOtherwise(change: Change, believed: FactRow[]): Promise<ReturnType<typeof claimedBy>[]> {
  const byId = new Map(believed.map((fact) => [fact.id, fact]));
  const { drafts } = await draftClaims(change.tx, change.datasetId, believed.map(claimedBy));
  return drafts.flatMap(({ state, slot, objectKey, items }) => {
    const isRenamed = items.some(
      ({ factId }) => byId.get(factId)?.slot !== slot || byId.get(factId)?.objectKey !== objectKey,
    );
    return state !== "new" || isRenamed ? items : [];
  });
}

/** Moves the source's entities. Where the target has the same one, references are pointed at the target's instead. */
async function moveEntities({ tx, datasetId, version }: Change, sourceId: string): Promise<void> {
  const twins = sql`(
    select theirs.id, ours.id as twin_id, coalesce(ours.merged_into, ours.id) as canonical_id
    from entities theirs join entities ours using (normal_name, type)
    where theirs.dataset_id = ${sourceId} and ours.dataset_id = ${datasetId}) twins`;
  const twinId = sql`twins.twin_id`;
  await tx.update(facts).set({ subjectEntityId: twinId }).from(twins).where(sql`${facts.subjectEntityId} = twins.id`);
  await tx.update(facts).set({ objectEntityId: twinId }).from(twins).where(sql`${facts.objectEntityId} = twins.id`);
  await tx
    .update(entities)
    .set({ mergedInto: sql`twins.canonical_id` })
    .from(twins)
    .where(sql`${entities.mergedInto} = twins.id`);
  await tx
    .update(entities)
    .set({ datasetId, version })
    .where(and(eq(entities.datasetId, sourceId), sql`${entities.id} not in (select id from ${twins})`));
}
