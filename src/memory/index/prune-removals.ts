import { count, eq, exists, max } from "drizzle-orm";
import { datasets, removals } from "@/db/schema/datasets";
import { subquery } from "@/db/subquery";
import { changeDataset } from "@/memory/core/change-dataset";
import type { MaintenanceTask } from "@/memory/core/maintenance-task";

/** An index that is in use has long since seen them. One that has not is loaded afresh. */
export const pruneRemovals: MaintenanceTask = {
  name: "ids of deleted rows",
  needed: () =>
    exists(subquery.select({ id: removals.itemId }).from(removals).where(eq(removals.datasetId, datasets.id))),
  step: (ctx, datasetId) =>
    changeDataset(ctx, datasetId, async ({ tx }) => {
      const ofDataset = eq(removals.datasetId, datasetId);
      const [listed] = await tx
        .select({ last: max(removals.version), count: count() })
        .from(removals)
        .where(ofDataset);
      if (!listed?.last) return { count: 0, more: false };
      await tx.delete(removals).where(ofDataset);
      await tx.update(datasets).set({ prunedVersion: listed.last }).where(eq(datasets.id, datasetId));
      return { count: listed.count, more: false };
    }),
};
