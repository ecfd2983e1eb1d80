import { eq, type SQL, sql } from "drizzle-orm";
import type { Queryable, Transaction } from "@/db/database";
import { modelUsage } from "@/db/schema/usage";

const COLUMNS = sql`project_id, day, dataset_id, model, purpose, calls, failures, input_tokens, output_tokens, ms`;

/** Adds a query's rows, which have the table's columns in its order, to the totals. */
export async function addUsage(db: Queryable, rows: SQL): Promise<void> {
  // The order keeps two instances from deadlocking on each other's rows.
  await db.execute(sql`
    insert into model_usage as kept (${COLUMNS})
    select project_id, day, dataset_id, model, purpose,
      sum(calls), sum(failures), sum(input_tokens), sum(output_tokens), sum(ms)
    from (${rows}) added (${COLUMNS})
    group by 1, 2, 3, 4, 5
    order by 1, 2, 3, 4, 5
    on conflict on constraint model_usage_key do update set
      calls = kept.calls + excluded.calls,
      failures = kept.failures + excluded.failures,
      input_tokens = kept.input_tokens + excluded.input_tokens,
      output_tokens = kept.output_tokens + excluded.output_tokens,
      ms = kept.ms + excluded.ms`);
}

/** Passes a dataset's usage to another, or with null to its project alone. The caller locks the dataset for update. */
export async function moveUsage(tx: Transaction, datasetId: string, successorId: string | null): Promise<void> {
  await addUsage(
    tx,
    sql`select project_id, day, ${successorId}::uuid, model, purpose, calls, failures, input_tokens, output_tokens, ms
      from model_usage where dataset_id = ${datasetId}`,
  );
  await tx.delete(modelUsage).where(eq(modelUsage.datasetId, datasetId));
}
