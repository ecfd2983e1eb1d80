import { and, eq, isNull } from "drizzle-orm";
import type { ForgottenDataset } from "@/contract/datasets";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { entities, facts } from "@/db/schema/facts";
import { apiKeys } from "@/db/schema/projects";
import { threads } from "@/db/schema/threads";
import type { Context } from "../context";
import { dropIndex } from "../recall/dataset-index/index-cache";
import { findDataset } from "./find-dataset";

const NOTHING = { threads: 0, episodes: 0, facts: 0, entities: 0 };

/** Deletes a dataset and every row that hangs on it. Work in flight then finds no lock to take, and commits nothing. */
export async function forgetDataset(ctx: Context, name: string): Promise<ForgottenDataset> {
  const dataset = await findDataset(ctx, name);
  if (!dataset) return { dataset: name, deleted: NOTHING };
  const { id } = dataset;
  const deleted = await ctx.db.transaction(async (tx) => {
    // The lock that `changeDataset` takes. Of two calls at once, the second finds no row and counts nothing.
    await tx.select({ id: datasets.id }).from(datasets).where(eq(datasets.id, id)).for("update");
    const isFact = and(isNull(facts.deletedAt), isNull(facts.mergedInto), isNull(facts.editedInto));
    const counts = {
      threads: await tx.$count(threads, eq(threads.datasetId, id)),
      episodes: await tx.$count(episodes, eq(episodes.datasetId, id)),
      facts: await tx.$count(facts, and(eq(facts.datasetId, id), isFact)),
      entities: await tx.$count(entities, and(eq(entities.datasetId, id), isNull(entities.mergedInto))),
    };
    await tx.delete(datasets).where(eq(datasets.id, id));
    // They hold its name, and would open whatever takes that name next.
    await tx.delete(apiKeys).where(and(eq(apiKeys.projectId, ctx.access.projectId), eq(apiKeys.dataset, name)));
    return counts;
  });
  dropIndex(ctx.db, id);
  return { dataset: name, deleted };
}
