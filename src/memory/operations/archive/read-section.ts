import { getTableColumns, type SQL, sql } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import { rowsOf, type Transaction } from "@/db/database";
import { archivedColumns, type Row } from "./section-columns";
import type { Section } from "./sections";

/** How much one fetch may bring into memory. A row can be megabytes, so fetches are sized by the largest. */
const FETCH_BYTES = 16 * 1024 * 1024;
const MOST_ROWS = 1000;

async function largestRow(tx: Transaction, { table, of, shapes = {} }: Section, datasetId: string): Promise<number> {
  const columns = getTableColumns(table);
  const sizes = Object.keys(shapes).map((key) => sql`coalesce(octet_length(${columns[key]}::text), 0)`);
  const [largest] = await tx
    .select({ bytes: sql`coalesce(max(${sql.join([sql`1`, ...sizes], sql` + `)}), 1)`.mapWith(Number) })
    .from(table)
    .where(of(datasetId));
  return largest?.bytes ?? 1;
}

function orderOf({ table }: Section): SQL {
  const { id, threadId, sequence, body } = getTableColumns(table);
  return body ? sql`${threadId}, ${sequence}` : sql`${id ?? sql`1, 2, 3`}`;
}

/** A dataset's rows of one section, through a cursor, which lives only as long as the transaction. */
export async function* readSection(tx: Transaction, section: Section, datasetId: string): AsyncGenerator<Row[]> {
  const columns = Object.entries(archivedColumns(section));
  const count = Math.min(MOST_ROWS, Math.ceil(FETCH_BYTES / (await largestRow(tx, section, datasetId))));
  const cursor = sql.identifier(`archive_${section.kind}`);
  const fields = sql.join(
    columns.map(([, column]) => column),
    sql`, `,
  );
  // As JSON, so that both drivers give the same values.
  await tx.execute(sql`
    declare ${cursor} no scroll cursor for select to_json(archived)::text as json
    from (select ${fields} from ${section.table} where ${section.of(datasetId)} order by ${orderOf(section)}) archived`);

  const readers = columns.map(([key, column]) => ({ key, name: toSnakeCase(key), column }));
  function toRow({ json }: { json: string }): Row {
    const stored: Row = JSON.parse(json);
    const row: Row = {};
    for (const { key, name, column } of readers) {
      row[key] = stored[name] === null ? null : column.mapFromDriverValue(stored[name]);
    }
    return row;
  }
  for (let more = true; more; ) {
    const fetched = await rowsOf<{ json: string }>(tx, sql`fetch ${sql.raw(String(count))} from ${cursor}`);
    more = fetched.length === count;
    yield fetched.map(toRow);
  }
}
