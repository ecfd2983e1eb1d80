import { and, eq } from "drizzle-orm";
import type { Database } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { apiKeys } from "@/db/schema/projects";
import { lockForErasure } from "@/memory/core/change-dataset";
import { moveUsage } from "@/projects/usage/add-usage";

/** Deletes a dataset whose lock the transaction holds, and every row that hangs on it. */
export async function eraseDataset(tx: Database, datasetId: string): Promise<void> {
  await lockForErasure(tx, datasetId);
  // The project has still spent it, and its daily cap must go on counting it.
  await moveUsage(tx, datasetId, null);
  const [erased] = await tx.delete(datasets).where(eq(datasets.id, datasetId)).returning();
  if (!erased) return;
  // They hold its name, and would open whatever takes that name next.
  await tx.delete(apiKeys).where(and(eq(apiKeys.projectId, erased.projectId), eq(apiKeys.dataset, erased.name)));
}
