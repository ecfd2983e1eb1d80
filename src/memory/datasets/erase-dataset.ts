import { and, eq } from "drizzle-orm";
import type { Database } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { apiKeys } from "@/db/schema/projects";

/** Deletes a dataset whose lock the transaction holds, and every row that hangs on it. */
export async function eraseDataset(tx: Database, datasetId: string): Promise<void> {
  const [erased] = await tx.delete(datasets).where(eq(datasets.id, datasetId)).returning();
  if (!erased) return;
  // They hold its name, and would open whatever takes that name next.
  await tx.delete(apiKeys).where(and(eq(apiKeys.projectId, erased.projectId), eq(apiKeys.dataset, erased.name)));
}
