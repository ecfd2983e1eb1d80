import { and, eq, exists, inArray, lt, type SQL } from "drizzle-orm";
import { datasets } from "@/db/schema/datasets";
import { recalls } from "@/db/schema/recalls";
import { subquery } from "@/db/subquery";
import type { Context } from "@/memory/core/context";
import { cutoffOf, type MaintenanceTask } from "@/memory/core/maintenance-task";

const RECALLS_PER_STEP = 10_000;

/** A query is often a message's own words, so it is kept no longer than messages are. */
export function recallCutoff(ctx: Context): Date {
  const { recallDays, messageDays } = ctx.access.settings.retention;
  return cutoffOf(ctx, Math.min(recallDays, messageDays ?? recallDays)) as Date;
}

function isExpired(ctx: Context, datasetId: string | typeof datasets.id): SQL | undefined {
  return and(eq(recalls.datasetId, datasetId), lt(recalls.createdAt, recallCutoff(ctx)));
}

export const expireRecalls: MaintenanceTask = {
  name: "logged recalls",
  needed: (ctx) => exists(subquery.select({ id: recalls.id }).from(recalls).where(isExpired(ctx, datasets.id))),
  async step(ctx, datasetId) {
    const some = subquery.select({ id: recalls.id }).from(recalls).where(isExpired(ctx, datasetId));
    const deleted = await ctx.db
      .delete(recalls)
      .where(inArray(recalls.id, some.limit(RECALLS_PER_STEP)))
      .returning({ id: recalls.id });
    return { count: deleted.length, more: deleted.length === RECALLS_PER_STEP };
  },
};
