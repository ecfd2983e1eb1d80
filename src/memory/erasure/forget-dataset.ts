import { and, eq, isNull } from "drizzle-orm";
import type { ForgottenDataset } from "@/contract/datasets";
import type { Transaction } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { entities, facts } from "@/db/schema/facts";
import { apiKeys } from "@/db/schema/projects";
import { threads } from "@/db/schema/threads";
import { lockForErasure } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { dropIndex } from "@/memory/index/index-cache";
import { moveUsage } from "@/projects/usage/add-usage";

/** Deletes a dataset whose lock the transaction holds, and every row that hangs on it. */
export async function eraseDataset(tx: Transaction, datasetId: string): Promise<void> {
  await lockForErasure(tx, datasetId);
  // The project has still spent it, and its daily cap must go on counting it.
  await moveUsage(tx, datasetId, null);
  const [erased] = await tx.delete(datasets).where(eq(datasets.id, datasetId)).returning();
  if (!erased) return;
  // They hold its name, and would open whatever takes that name next.
  await tx.delete(apiKeys).where(and(eq(apiKeys.projectId, erased.projectId), eq(apiKeys.dataset, erased.name)));
}

const NOTHING = { threads: 0, episodes: 0, facts: 0, entities: 0 };

/** Deletes a dataset and every row that hangs on it. Work in flight then finds no lock to take, and commits nothing. */
export async function forgetDataset(ctx: Context, name: string): Promise<ForgottenDataset> {
  const dataset = await findDataset(ctx, name);
  if (!dataset) return { dataset: name, deleted: NOTHING };
  const { id } = dataset;
  const deleted = await ctx.db.transaction(async (tx) => {
    // Of two calls at once, the second finds no row and counts nothing.
    await lockForErasure(tx, id);
    const isFact = and(isNull(facts.deletedAt), isNull(facts.mergedInto), isNull(facts.editedInto));
    const counts = {
      threads: await tx.$count(threads, eq(threads.datasetId, id)),
      episodes: await tx.$count(episodes, eq(episodes.datasetId, id)),
      facts: await tx.$count(facts, and(eq(facts.datasetId, id), isFact)),
      entities: await tx.$count(entities, and(eq(entities.datasetId, id), isNull(entities.mergedInto))),
    };
    await eraseDataset(tx, id);
    return counts;
  });
  dropIndex(ctx, id);
  return { dataset: name, deleted };
}
