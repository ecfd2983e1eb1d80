import { and, eq, gt, lt, type SQL, sql } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import type { Queryable } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { BATCH_TEXTS } from "@/models/embedding/checked-embedder";
import { digestOf, type Source, sources } from "./sources";

/** Rows of one table and one dataset that lack a vector from the current model. */
export interface Batch {
  source: Source;
  projectId: string;
  datasetId: string;
  rows: { id: string; text: string; digest: string }[];
}

/** A stretch of one table's index on (model, dataset), and how far along it the last turn got. */
interface Lane {
  source: Source;
  behind: SQL;
  after: { model: string; datasetId: string } | null;
}

/** An index serves `<` and `>`, where `<>` would read every row that is up to date. */
function sidesOf({ table }: Source, model: string): SQL[] {
  return [lt(table.embeddingModel, model), gt(table.embeddingModel, model)];
}

async function takeTurn(db: Queryable, lane: Lane): Promise<Batch[]> {
  const { source, behind, after } = lane;
  const { id, datasetId, embeddingModel: model } = source.table;
  const found = await db
    .select({ id, datasetId, model, text: source.text, digest: digestOf(source), projectId: datasets.projectId })
    .from(source.table)
    .innerJoin(datasets, eq(datasets.id, datasetId))
    .where(
      and(
        behind,
        source.hasText,
        after ? sql`(${model}, ${datasetId}) > (${after.model}, ${after.datasetId})` : undefined,
      ),
    )
    .orderBy(model, datasetId)
    .limit(BATCH_TEXTS);
  // The next turn starts at the next dataset, however much is left of this one.
  lane.after = found.at(-1) ?? null;
  if (after && found.length === 0) return takeTurn(db, lane);
  return [...groupBy(found, (row) => row.datasetId).values()].flatMap((rows) =>
    rows.slice(0, 1).map(({ projectId, datasetId }) => ({ source, projectId, datasetId, rows })),
  );
}

/**
 * Walks the backlog round and round, a batch of each dataset at a time, so that one large import delays nobody else.
 * Each call gives the next batches, and none once nothing is behind. The rows themselves say what is left to do.
 */
export function walkBacklog(db: Queryable, model: string): () => Promise<Batch[]> {
  const lanes = sources.flatMap((source) =>
    sidesOf(source, model).map((behind): Lane => ({ source, behind, after: null })),
  );
  return async () => {
    const batches: Batch[] = [];
    for (const lane of lanes) batches.push(...(await takeTurn(db, lane)));
    return batches;
  };
}
