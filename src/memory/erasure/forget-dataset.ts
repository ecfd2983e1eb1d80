import { and, eq, isNull } from "drizzle-orm";
import type { ForgetDatasetInput, ForgottenDataset } from "@/contract/datasets";
import { entities } from "@/db/schema/facts";
import { unlessForgotten } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { erase } from "./apply-plan";
import { planOf } from "./plan";
import { nothingErased } from "./report";

/** Deletes a dataset and every row that hangs on it. Work in flight then finds no lock to take, and commits nothing. */
export async function forgetDataset(ctx: Context, { dataset, dryRun }: ForgetDatasetInput): Promise<ForgottenDataset> {
  const datasetId = (await findDataset(ctx, dataset))?.id;
  let named = 0;
  const forgetting =
    datasetId &&
    erase(ctx, { datasetId, dryRun }, async (db) => {
      named = await db.$count(entities, and(eq(entities.datasetId, datasetId), isNull(entities.mergedInto)));
      return { ...planOf("forget", datasetId), isRequested: true };
    });
  // Of two calls at once, the second finds no row and counts nothing.
  const erased = (forgetting && (await unlessForgotten(forgetting))) || nothingErased(dryRun);
  const { threads, episodes, facts } = (dryRun ? nothingErased(dryRun) : erased).counts;
  return { dataset, deleted: { threads, episodes, facts, entities: dryRun ? 0 : named }, erased };
}
