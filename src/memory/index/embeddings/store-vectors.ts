import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, sql } from "drizzle-orm";
import { changeDataset, unlessForgotten } from "@/memory/core/change-dataset";
import type { Services } from "@/memory/core/context";
import { digestOf } from "./sources";
import type { Batch } from "./walk-backlog";

/** The embedded database holds up every request while it writes, at half a millisecond a vector. */
const EMBEDDED_WRITE = { rows: 10, pauseMs: 8 };

/** Six decimals are more than a halfvec keeps, and a third of the text to write and parse. */
function shortened(vector: Float32Array | null | undefined): number[] | null {
  return vector ? Array.from(vector, (value) => Math.round(value * 1e6) / 1e6) : null;
}

/**
 * Stores each row's vector, unless the row has gone or its text has changed since it was read. A refused text gets the
 * model's name and no vector, which takes it out of the backlog until the model or the text changes.
 */
export async function storeVectors(
  services: Services,
  { source, datasetId, rows }: Batch,
  model: string,
  vectors: (Float32Array | null)[],
): Promise<void> {
  const { table, hasText } = source;
  const made = rows.map(({ id, digest }, index) => ({ id, digest, vector: shortened(vectors[index]) }));
  const size = services.isEmbedded ? EMBEDDED_WRITE.rows : made.length;
  for (let from = 0; from < made.length; from += size) {
    if (from > 0) await sleep(EMBEDDED_WRITE.pauseMs);
    const part = JSON.stringify(made.slice(from, from + size));
    await unlessForgotten(
      changeDataset(services, datasetId, ({ tx, version }) =>
        tx
          .update(table)
          .set({ embedding: sql`made.vector::halfvec`, embeddingModel: model, version })
          .from(sql`json_to_recordset(${part}::text::json) as made (id uuid, digest text, vector text)`)
          .where(and(eq(table.id, sql`made.id`), eq(digestOf(source), sql`made.digest`), hasText)),
      ),
    );
  }
}
