import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, getTableName, sql } from "drizzle-orm";
import { halfvecText } from "@/db/columns";
import { preparedStatement } from "@/db/prepared";
import { changeInOneStatement, LOCK_DATASET, LOCKED_COLUMNS, type Locked } from "@/memory/core/change-dataset";
import type { Services } from "@/memory/core/context";
import { digestOf, type Source, sources } from "./sources";
import type { Batch } from "./walk-backlog";

/** The embedded database holds up every request while it writes, at half a millisecond a vector. */
const EMBEDDED_WRITE = { rows: 10, pauseMs: 8 };

type Statement = ReturnType<typeof preparedStatement<Locked>>;

function statementFor(source: Source): Statement {
  const { table, hasText } = source;
  // Without the list of ids, the planner expects a hundred rows and may scan every dataset's for them.
  const isMade = sql`${table.id} = any(array(select id from made)) and ${table.id} = made.id`;
  return preparedStatement(
    `store_vectors_${getTableName(table)}`,
    sql`with locked as (${LOCK_DATASET}),
      made as (select * from json_to_recordset(${sql.placeholder("part")}::text::json) as (id uuid, digest text, vector text)),
      stored as (
        update ${table} set embedding = made.vector::halfvec, embedding_model = ${sql.placeholder("model")},
          version = locked.version
        from locked, made where ${and(isMade, eq(digestOf(source), sql`made.digest`), hasText)})
      select ${LOCKED_COLUMNS} from locked`,
  );
}

const statements = new Map(sources.map((source) => [source, statementFor(source)]));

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
  const store = statements.get(source) as Statement;
  const made = rows.map(({ id, digest }, index) => {
    const vector = vectors[index];
    return { id, digest, vector: vector && halfvecText(vector) };
  });
  const size = services.isEmbedded ? EMBEDDED_WRITE.rows : made.length;
  for (let from = 0; from < made.length; from += size) {
    if (from > 0) await sleep(EMBEDDED_WRITE.pauseMs);
    const part = JSON.stringify(made.slice(from, from + size));
    await changeInOneStatement(services, datasetId, (db, lock) => store(db, { ...lock, model, part }));
  }
}
