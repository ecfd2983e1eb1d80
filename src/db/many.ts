import { getTableColumns, getTableName, Placeholder, type SQL, sql } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { chunksOf } from "@/contract/chunks";
import type { Queryable } from "./database";
import { preparedStatement } from "./prepared";

/** Like `inArray`, but in one parameter, so that any number of values fits. A placeholder is later given an array. */
export function isAnyOf(column: PgColumn, values: Iterable<string> | Placeholder): SQL {
  return sql`${column} = any(${values instanceof Placeholder ? values : sql.param([...values])}::${sql.raw(column.getSQLType())}[])`;
}

interface NamedColumn {
  key: string;
  name: string;
  column: PgColumn;
}

const writableColumns = new WeakMap<PgTable, NamedColumn[]>();

function columnsOf(table: PgTable): NamedColumn[] {
  const columns =
    writableColumns.get(table) ??
    Object.entries(getTableColumns(table))
      .filter(([, column]) => !column.generated)
      .map(([key, column]) => ({ key, column, name: toSnakeCase(key) }));
  writableColumns.set(table, columns);
  return columns;
}

function namesOf(columns: NamedColumn[]): SQL {
  return sql.raw(columns.map(({ name }) => `"${name}"`).join(", "));
}

/** Rows as the JSON that `insertRecords` reads. A column that a row lacks gets its default, which must be a plain value. */
export function toRecords(table: PgTable, rows: Record<string, unknown>[], columns = columnsOf(table)): string {
  const records = rows.map((row) => {
    const record: Record<string, unknown> = {};
    for (const { key, column, name } of columns) {
      const value = key in row ? row[key] : column.default;
      record[name] = value == null || column.dataType === "json" ? value : column.mapToDriverValue(value);
    }
    return record;
  });
  return JSON.stringify(records);
}

/** An insert of `records`, which it calls `given`, once for each row of `beside`. `computed` replaces some columns. */
export function insertRecords(table: PgTable, records: Placeholder, beside: SQL, computed: Record<string, SQL>): SQL {
  const columns = columnsOf(table);
  const values = columns.map(({ key, name }) => computed[key] ?? sql`given.${sql.identifier(name)}`);
  return sql`insert into ${table} (${namesOf(columns)}) select ${sql.join(values, sql`, `)}
    from ${beside}, json_populate_recordset(null::${table}, ${records}::text::json) given`;
}

/** A long write goes in parts of this many rows, which take the embedded database about 50 ms. Other requests run in between. */
export const ROWS_PER_PART = 250;
const ROWS_PER_INSERT = 1000;

/** Splits the rows that `which` picks into parts, by their unique `key`, and calls `write` with a condition for each. */
export async function inParts(
  db: Queryable,
  key: PgColumn,
  which: SQL,
  write: (part: SQL) => Promise<unknown>,
): Promise<void> {
  const [found] = await db
    .select({ keys: sql<string | null>`string_agg(${key}::text, ',')` })
    .from(key.table)
    .where(which);
  const keys = found?.keys?.split(",") ?? [];
  for (const part of chunksOf(keys, ROWS_PER_PART)) await write(isAnyOf(key, part));
}

/**
 * Inserts any number of rows, a thousand to each parameter, which is also several times quicker to build and to plan. Every
 * row must have the same keys, `id` among them: only the database's own defaults apply.
 */
export async function insertMany<Table extends PgTable>(
  db: Queryable,
  table: Table,
  rows: Table["$inferInsert"][],
  { skipConflicts = false } = {},
): Promise<void> {
  const [first] = rows;
  if (!first) return;
  const columns = columnsOf(table).filter(({ key }) => key in first);
  const insert = insertOf(table, columns, skipConflicts);
  for (const part of chunksOf(rows, ROWS_PER_INSERT)) await insert(db, { records: toRecords(table, part, columns) });
}

const inserts = new Map<string, ReturnType<typeof preparedStatement>>();

function insertOf(
  table: PgTable,
  columns: NamedColumn[],
  skipConflicts: boolean,
): ReturnType<typeof preparedStatement> {
  const key = [getTableName(table), skipConflicts, ...columns.map(({ name }) => name)].join();
  const known = inserts.get(key);
  if (known) return known;
  const names = namesOf(columns);
  const insert = preparedStatement(
    "insert_many",
    sql`insert into ${table} (${names})
      select ${names} from json_populate_recordset(null::${table}, ${sql.placeholder("records")}::text::json)
      ${skipConflicts ? sql`on conflict do nothing` : sql``}`,
  );
  inserts.set(key, insert);
  return insert;
}
