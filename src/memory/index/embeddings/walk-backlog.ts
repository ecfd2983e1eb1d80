import { and, lt, sql } from "drizzle-orm";
import { MAX, NIL } from "uuid";
import { groupBy } from "@/contract/group-by";
import { NOT_EMBEDDED } from "@/db/columns";
import type { Queryable } from "@/db/database";
import { opaque, preparedStatement } from "@/db/prepared";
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

/** A place in a table's index on (model, dataset). */
type Cursor = { model: string; datasetId: string };

type Found = Batch["rows"][number] & Cursor & { lane: number; projectId: string };

/**
 * The stretches of those indexes on each side of the current model. An index serves `<` and `>`, where `<>` would read
 * every row that is up to date.
 */
const LANES = sources.flatMap((source) => [true, false].map((isBelow) => ({ source, isBelow })));

function startOf({ isBelow }: { isBelow: boolean }, model: string): Cursor {
  return isBelow ? { model: NOT_EMBEDDED, datasetId: NIL } : { model, datasetId: MAX };
}

// Every write runs this, and then once more to learn that nothing is left.
const nextInEachLane = preparedStatement<Found>(
  "embedding_backlog",
  sql.join(
    LANES.map(({ source, isBelow }, lane) => {
      const { id, datasetId, embeddingModel: model } = source.table;
      const after = sql`${opaque(`model${lane}`, "text")}, ${opaque(`datasetId${lane}`, "uuid")}`;
      const isBehind = and(
        sql`(${model}, ${datasetId}) > (${after})`,
        isBelow ? lt(model, opaque("model", "text")) : undefined,
      );
      return sql`(
        select ${sql.raw(String(lane))} as lane, ${id}, ${datasetId} as "datasetId", ${model} as model,
          ${source.text} as text, ${digestOf(source)} as digest,
          (select ${datasets.projectId} from ${datasets} where ${datasets.id} = ${datasetId}) as "projectId"
        from ${source.table} where ${and(isBehind, source.hasText)}
        order by ${model}, ${datasetId} limit ${sql.raw(String(BATCH_TEXTS))})`;
    }),
    sql` union all `,
  ),
);

export interface BacklogWalk {
  /** None once nothing is behind. */
  nextBatches(): Promise<Batch[]>;
  /** For how long it has been going round the datasets without getting back to the first. */
  lapMs(): number;
}

/**
 * Walks the backlog round and round, a batch of each dataset at a time, so that one large import delays nobody else.
 * The rows themselves say what is left to do.
 */
export function walkBacklog(db: Queryable, model: string): BacklogWalk {
  let cursors: (Cursor | undefined)[] = [];
  let lapBeganAt: number | null = null;
  async function nextBatches(): Promise<Batch[]> {
    const params = LANES.flatMap((lane, index) =>
      Object.entries(cursors[index] ?? startOf(lane, model)).map(([name, value]) => [name + index, value]),
    );
    const byLane = groupBy(await nextInEachLane(db, { model, ...Object.fromEntries(params) }), ({ lane }) => lane);
    const wasMidway = cursors.some(Boolean);
    if (!wasMidway) lapBeganAt = byLane.size === 0 ? null : performance.now();
    // After a full batch, the lane's next turn starts at the next dataset, however much is left of this one.
    cursors = LANES.map((_, lane) => {
      const last = byLane.get(lane)?.[BATCH_TEXTS - 1];
      return last && { model: last.model, datasetId: last.datasetId };
    });
    if (byLane.size === 0 && wasMidway) return nextBatches();
    return LANES.flatMap(({ source }, lane) =>
      [...groupBy(byLane.get(lane) ?? [], (row) => row.datasetId).values()].flatMap((rows) =>
        rows.slice(0, 1).map(({ projectId, datasetId }) => ({ source, projectId, datasetId, rows })),
      ),
    );
  }
  return { nextBatches, lapMs: () => (lapBeganAt === null ? 0 : performance.now() - lapBeganAt) };
}
