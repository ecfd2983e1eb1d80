import { and, eq, exists, gte, isNull, not, notExists, or, type SQL } from "drizzle-orm";
import type { Queryable } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { facts, spans } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Context } from "@/memory/core/context";
import { cutoffOf, type MaintenanceTask } from "@/memory/core/maintenance-task";
import { erase } from "@/memory/erasure/apply-plan";
import { type Plan, planOf, sourcesOf, withEarlierWordings, withReplies } from "@/memory/erasure/plan";
import { factColumns } from "@/memory/facts/rows";
import { isBelievedFact } from "@/memory/facts/visibility";

const FACTS_PER_STEP = 200;

/** A condition on `facts`: every stretch in which it held was superseded before the cutoff. */
export function isExpiredFact(ctx: Context): SQL | null {
  const cutoff = cutoffOf(ctx, ctx.access.settings.retention.supersededFactDays);
  if (!cutoff) return null;
  const isRecent = or(isNull(spans.invalidAt), gte(spans.invalidAt, cutoff));
  const unexpired = subquery
    .select({ id: spans.id })
    .from(spans)
    .where(and(eq(spans.factId, facts.id), isNull(spans.replacedAt), isRecent));
  return and(not(facts.pinned), isBelievedFact(), notExists(unexpired)) ?? null;
}

/**
 * Plans the deletion of expired facts. Their source sentences are withheld too: with the fact gone, recall would quote
 * them as if they still held. Other sentences that name the object stay, unlike when a person deletes a fact.
 */
async function planExpiry(db: Queryable, datasetId: string, isExpired: SQL): Promise<Plan> {
  const expired = await db
    .select(factColumns)
    .from(facts)
    .where(and(eq(facts.datasetId, datasetId), isExpired))
    .limit(FACTS_PER_STEP);
  const going = await withEarlierWordings(db, expired);
  return withReplies(db, planOf("delete", datasetId, { facts: going, sentences: await sourcesOf(db, going) }));
}

export const expireFacts: MaintenanceTask = {
  name: "superseded facts",
  needed(ctx) {
    const isExpired = isExpiredFact(ctx);
    const ofDataset = eq(facts.datasetId, datasets.id);
    return isExpired && exists(subquery.select({ id: facts.id }).from(facts).where(and(ofDataset, isExpired)));
  },
  async step(ctx, datasetId) {
    const isExpired = isExpiredFact(ctx);
    if (!isExpired) return { count: 0, more: false };
    const { counts } = await erase(ctx, { datasetId }, (db) => planExpiry(db, datasetId, isExpired));
    return { count: counts.facts, more: counts.facts === FACTS_PER_STEP };
  },
};
