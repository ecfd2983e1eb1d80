import { and, eq, exists, ne } from "drizzle-orm";
import { datasets } from "@/db/schema/datasets";
import { facts, tellings } from "@/db/schema/facts";
import { changeDataset, unlessForgotten } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { reachable } from "@/memory/core/find-dataset";
import { isBetweenThresholds, redraw } from "./redraw";

/** Redraws the timelines that a new `retrievalMinConfidence` changes. One that this misses is redrawn by its next write. */
export async function applyMinConfidence(ctx: Context): Promise<void> {
  const minConfidence = ctx.access.settings.semantic.retrievalMinConfidence;
  const crossing = ctx.db
    .select({ id: facts.id })
    .from(facts)
    .innerJoin(tellings, eq(tellings.factId, facts.id))
    .where(and(eq(facts.datasetId, datasets.id), isBetweenThresholds(datasets.timelineConfidence, minConfidence)));
  const stale = await ctx.db
    .select({ id: datasets.id })
    .from(datasets)
    .where(and(reachable(ctx), ne(datasets.timelineConfidence, minConfidence), exists(crossing)));
  for (const { id } of stale) await unlessForgotten(changeDataset(ctx, id, (change) => redraw(change, [])));
}
