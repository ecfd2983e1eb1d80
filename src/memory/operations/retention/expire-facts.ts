import { and, eq, exists, gte, isNull, not, notExists, or, type SQL } from "drizzle-orm";
import { datasets } from "@/db/schema/datasets";
import { facts, spans } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { cutoffOf, type MaintenanceTask } from "@/memory/core/maintenance-task";
import { sourcesOf } from "@/memory/erasure/find-mentions";
import { tombstone, withEarlierWordings } from "@/memory/erasure/tombstone";
import { withhold } from "@/memory/erasure/withhold";
import { factColumns } from "@/memory/facts/rows";
import { recomputeTimeline } from "@/memory/facts/timeline/recompute-timeline";
import { isBelievedFact } from "@/memory/facts/visibility";

const FACTS_PER_STEP = 200;

/** A condition on `facts`: every stretch in which it held was superseded before the cutoff. */
export function isExpiredFact(ctx: Context): SQL | null {
  const cutoff = cutoffOf(ctx, ctx.access.settings.retention.supersededFactDays);
  if (!cutoff) return null;
  const isRecent = or(isNull(spans.invalidAt), gte(spans.invalidAt, cutoff));
  const standing = subquery
    .select({ id: spans.id })
    .from(spans)
    .where(and(eq(spans.factId, facts.id), isNull(spans.replacedAt), isRecent));
  return and(not(facts.pinned), isBelievedFact(), notExists(standing)) ?? null;
}

/**
 * Only the fact kept its sentences from being quoted as if they still held, so they are withheld. Other words that name
 * its object stay, unlike in a deletion that a person asks for.
 */
async function expire(change: Change, isExpired: SQL): Promise<number> {
  const expired = await change.tx
    .select(factColumns)
    .from(facts)
    .where(and(eq(facts.datasetId, change.datasetId), isExpired))
    .limit(FACTS_PER_STEP);
  if (expired.length === 0) return 0;
  const tombstoned = await withEarlierWordings(change.tx, expired);
  const ids = tombstoned.map(({ id }) => id);
  const sources = await sourcesOf(change, ids);
  await tombstone(change, tombstoned);
  await recomputeTimeline(change, ids);
  await withhold(change, { mentions: sources, context: [], find: null });
  return expired.length;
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
    const count = isExpired ? await changeDataset(ctx, datasetId, (change) => expire(change, isExpired)) : 0;
    return { count, more: count === FACTS_PER_STEP };
  },
};
