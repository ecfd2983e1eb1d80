import { getTableColumns, type SQL, sql } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import type { Queryable } from "./database";

/** Like `inArray`, but in one parameter, so that any number of values fits. */
export function isAnyOf(column: PgColumn, values: Iterable<string>): SQL {
  return sql`${column} = any(${sql.param([...values])}::${sql.raw(column.getSQLType())}[])`;
}

/**
 * Inserts any number of rows through one parameter, which is also several times quicker to build and to plan. Every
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
  const columns = Object.entries(getTableColumns(table))
    .filter(([key]) => key in first)
    .map(([key, column]) => ({ key, column, name: toSnakeCase(key) }));
  const records = rows.map((row: Record<string, unknown>) => {
    const record: Record<string, unknown> = {};
    for (const { key, column, name } of columns) {
      record[name] = row[key] == null || column.dataType === "json" ? row[key] : column.mapToDriverValue(row[key]);
    }
    return record;
  });
  const names = sql.join(
    columns.map(({ name }) => sql.identifier(name)),
    sql`, `,
  );
  await db.execute(sql`
    insert into ${table} (${names})
    select ${names} from json_populate_recordset(null::${table}, ${JSON.stringify(records)}::text::json)
    ${skipConflicts ? sql`on conflict do nothing` : sql``}`);
}
