import { and, gt, type SQL } from "drizzle-orm";
import { DAY_MS } from "@/contract/time";
import { datasets } from "@/db/schema/datasets";
import type { Context } from "./context";
import { reachable } from "./find-dataset";

/** One kind of upkeep, done a dataset at a time. */
export interface MaintenanceTask {
  name: string;
  /** The condition on `datasets` for having some to do. Null if the project has none of this kind. */
  needed(ctx: Context): SQL | null;
  /** Does a bounded part of it, and is safe to run twice. `more` asks for another step on the same dataset. */
  step(ctx: Context, datasetId: string, signal?: AbortSignal): Promise<{ count: number; more: boolean }>;
}

/** The time `days` ago, before which things have expired. Null if `days` is. */
export function cutoffOf(ctx: Context, days: number | null): Date | null {
  return days === null ? null : new Date(ctx.now().getTime() - days * DAY_MS);
}

/** The first dataset after the one given that needs the task. */
export async function nextDataset(ctx: Context, task: MaintenanceTask, after: string | null): Promise<string | null> {
  const needed = task.needed(ctx);
  if (!needed) return null;
  const [next] = await ctx.db
    .select({ id: datasets.id })
    .from(datasets)
    .where(and(reachable(ctx), after ? gt(datasets.id, after) : undefined, needed))
    .orderBy(datasets.id)
    .limit(1);
  return next?.id ?? null;
}
