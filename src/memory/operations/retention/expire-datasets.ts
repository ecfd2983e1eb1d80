import { and, eq, gte, lt, notExists, type SQL } from "drizzle-orm";
import { datasets } from "@/db/schema/datasets";
import { facts, tellings } from "@/db/schema/facts";
import { notes, sharedReads } from "@/db/schema/notes";
import { restores } from "@/db/schema/restores";
import { threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import type { Context } from "@/memory/core/context";
import { cutoffOf, type MaintenanceTask } from "@/memory/core/maintenance-task";
import { erase } from "@/memory/erasure/apply-plan";
import { planOf } from "@/memory/erasure/plan";

/** A condition on `datasets`. `changedAt` will not do, since upkeep and a new embedding model move it too. */
export function isIdleDataset(ctx: Context): SQL | null {
  const cutoff = cutoffOf(ctx, ctx.access.settings.retention.idleDatasetDays);
  if (!cutoff) return null;
  const written = subquery
    .select({ id: threads.id })
    .from(threads)
    .where(and(eq(threads.datasetId, datasets.id), gte(threads.lastActivityAt, cutoff)));
  const told = subquery
    .select({ id: facts.id })
    .from(facts)
    .innerJoin(tellings, eq(tellings.factId, facts.id))
    .where(and(eq(facts.datasetId, datasets.id), gte(tellings.recordedAt, cutoff)));
  const restored = subquery
    .select({ id: restores.datasetId })
    .from(restores)
    .where(and(eq(restores.datasetId, datasets.id), gte(restores.changedAt, cutoff)));
  const noted = subquery
    .select({ id: notes.id })
    .from(notes)
    .where(and(eq(notes.datasetId, datasets.id), gte(notes.writtenAt, cutoff)));
  const readAsShared = subquery
    .select({ id: sharedReads.datasetId })
    .from(sharedReads)
    .where(and(eq(sharedReads.datasetId, datasets.id), gte(sharedReads.readAt, cutoff)));
  return and(lt(datasets.createdAt, cutoff), ...[written, told, restored, noted, readAsShared].map(notExists)) ?? null;
}

export const expireDatasets: MaintenanceTask = {
  name: "idle datasets",
  needed: isIdleDataset,
  async step(ctx, datasetId) {
    const isIdle = isIdleDataset(ctx);
    if (!isIdle) return { count: 0, more: false };
    // Checked again under the lock, as its user may just have come back.
    let count = 0;
    await erase(ctx, { datasetId }, async (db) => {
      count = await db.$count(datasets, and(eq(datasets.id, datasetId), isIdle));
      return planOf(count > 0 ? "forget" : "expire", datasetId);
    });
    return { count, more: false };
  },
};
