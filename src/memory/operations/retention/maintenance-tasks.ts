import { and, eq, exists, isNull, lt, not, type SQL } from "drizzle-orm";
import { datasets } from "@/db/schema/datasets";
import { facts } from "@/db/schema/facts";
import { restores } from "@/db/schema/restores";
import { subquery } from "@/db/subquery";
import type { Context } from "@/memory/core/context";
import { cutoffOf, type MaintenanceTask } from "@/memory/core/maintenance-task";
import { consolidateFacts } from "@/memory/extraction/judge/consolidate-facts";
import { pruneRemovals } from "@/memory/index/prune-removals";
import { expireRecalls } from "@/memory/recall/log/expire-recalls";
import { expireDatasets } from "./expire-datasets";
import { expireFacts } from "./expire-facts";
import { expireMessages } from "./expire-messages";

/** How long the pieces of an archive wait for the rest. */
const RESTORE_DAYS = 7;

function isAbandoned(ctx: Context, datasetId: string | typeof datasets.id): SQL | undefined {
  const cutoff = cutoffOf(ctx, RESTORE_DAYS) as Date;
  return and(eq(restores.datasetId, datasetId), isNull(restores.restoredAt), lt(restores.changedAt, cutoff));
}

const dropAbandonedRestores: MaintenanceTask = {
  name: "abandoned restores",
  needed: (ctx) =>
    exists(subquery.select({ id: restores.datasetId }).from(restores).where(isAbandoned(ctx, datasets.id))),
  async step(ctx, datasetId) {
    const dropped = await ctx.db.delete(restores).where(isAbandoned(ctx, datasetId)).returning();
    return { count: dropped.length, more: false };
  },
};

const consolidate: MaintenanceTask = {
  name: "duplicate facts",
  needed({ models, access }) {
    if (!models.language() || !access.settings.semantic.enabled) return null;
    const isUnseen = and(eq(facts.datasetId, datasets.id), not(facts.consolidated));
    return exists(subquery.select({ id: facts.id }).from(facts).where(isUnseen));
  },
  async step(ctx, datasetId, abortSignal) {
    const model = ctx.models.language();
    if (!model) return { count: 0, more: false };
    const { merged, more } = await consolidateFacts(ctx, { datasetId, model, abortSignal });
    return { count: merged, more };
  },
};

/** The daily pass, in order: nothing is spent on what is about to go, and a model that is down delays no deletion. */
export const maintenanceTasks: MaintenanceTask[] = [
  expireDatasets,
  expireMessages,
  expireFacts,
  expireRecalls,
  dropAbandonedRestores,
  pruneRemovals,
  consolidate,
];
