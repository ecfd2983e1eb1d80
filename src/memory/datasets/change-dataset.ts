import { eq, sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { Database } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import type { Services, Wake } from "../context";

/** One transaction that holds a dataset's lock. */
export interface Change {
  tx: Database;
  datasetId: string;
  /** Goes on every row that recall must see again. */
  version: number;
  /** When the change is recorded. It never runs backwards within a dataset, whatever the instances' clocks say. */
  at: Date;
  /** Wakes the pipeline once the change has committed. */
  wake(wake: Wake): void;
}

/**
 * Every write to a dataset's memory goes through here. One lock, taken first, means no deadlocks and no lost updates,
 * and work in flight for a forgotten dataset commits nothing. Call no model while holding it.
 */
export async function changeDataset<T>(
  services: Services,
  datasetId: string,
  apply: (change: Change) => Promise<T>,
): Promise<T> {
  const wakes: Wake[] = [];
  const result = await services.db.transaction(async (tx) => {
    const [locked] = await tx
      .update(datasets)
      .set({
        version: sql`${datasets.version} + 1`,
        changedAt: sql`greatest(${datasets.changedAt}, ${services.now().toISOString()}::timestamptz)`,
      })
      .where(eq(datasets.id, datasetId))
      .returning({ version: datasets.version, at: datasets.changedAt });
    if (!locked) throw new SodaError("not_found", "The dataset was forgotten while this was under way.");
    return apply({ tx, datasetId, ...locked, wake: (wake) => wakes.push(wake) });
  });
  for (const wake of wakes) services.wake(wake);
  return result;
}
