import { Column, is, SQL, type SQLWrapper, sql } from "drizzle-orm";
import { PgDialect, type SelectedFieldsOrdered } from "drizzle-orm/pg-core";
import { LRUCache } from "lru-cache";
import { type Queryable, rowsIn } from "./database";

/** The SQL of every hot query. Drizzle has postgres.js keep their plans, but does not tell PGlite of them. */
export const hotStatements = new Map<string, HotQuery>();

export interface HotQuery {
  /**
   * It only reads, and only one dataset, whose id or name is one of its parameters or columns. The embedded database can
   * then answer it during a long change to another dataset.
   */
  readsOneDataset?: boolean;
  /** It finds rows by an array of keys, which may be of any length. */
  takesKeys?: boolean;
}

/** Builds a hot query once per database, so that neither Drizzle nor Postgres plans it on each request. */
export function preparedOnce<Query extends { getQuery(): { sql: string } }>(
  prepare: (db: Queryable) => Query,
  options: HotQuery = {},
): (db: Queryable) => Query {
  const queries = new WeakMap<Queryable, Query>();
  return (db) => {
    const known = queries.get(db);
    if (known) return known;
    const query = prepare(db);
    queries.set(db, query);
    hotStatements.set(query.getQuery().sql, options);
    return query;
  };
}

const dialect = new PgDialect({ casing: "snake_case" });

const MOST_KEYS_FOR_KEPT_PLAN = 50;

/** A plan that was kept for a few keys may be far too slow for many, so with many a statement runs unnamed. */
export function hasManyKeys(params: object): boolean {
  return Object.values(params).some((value) => Array.isArray(value) && value.length > MOST_KEYS_FOR_KEPT_PLAN);
}

function nameForKeys(name: string, params: Record<string, unknown>): string | undefined {
  return hasManyKeys(params) ? undefined : name;
}

/** What is known of the statements that ran lately, by their text. A statement that lists many rows is not kept. */
export function recentStatements<Known extends object>(): LRUCache<string, Known> {
  return new LRUCache({ maxSize: 1_000_000, maxEntrySize: 50_000, sizeCalculation: (_, text) => text.length + 100 });
}

/** The same for raw SQL with placeholders. It is built only once, so it is as quick in a transaction. */
export function preparedStatement<Row>(
  name: string,
  statement: SQL,
  options: HotQuery = {},
): (db: Queryable, params: Record<string, unknown>) => Promise<Row[]> {
  const query = dialect.sqlToQuery(statement);
  hotStatements.set(query.sql, options);
  return async (db, params) => {
    const named = options.takesKeys ? nameForKeys(name, params) : name;
    return rowsIn(await db._.session.prepareQuery(query, undefined, named, false).execute(params));
  };
}

interface Select<Rows> extends SQLWrapper {
  _: { selectedFields: object; result: Rows };
}

function columnsIn(selected: object, within: string[] = []): SelectedFieldsOrdered {
  return Object.entries(selected).flatMap(([key, field]) =>
    is(field, Column) || is(field, SQL)
      ? ({ path: [...within, key], field } as SelectedFieldsOrdered[number])
      : columnsIn(field, [...within, key]),
  );
}

/**
 * The same for a select that was built with `subquery`, and has no outer join. Its rows are typed and decoded as usual.
 */
export function preparedSelect<Rows>(
  name: string,
  select: Select<Rows>,
): (db: Queryable, params: Record<string, unknown>) => Promise<Rows> {
  const query = dialect.sqlToQuery(select.getSQL());
  const columns = columnsIn(select._.selectedFields);
  return (db, params) =>
    db._.session.prepareQuery(query, columns, nameForKeys(name, params), true).execute(params) as Promise<Rows>;
}

/**
 * A parameter that is hidden from the planner in a subquery. If a value could simplify the plan, Postgres would
 * otherwise plan the statement again on every run.
 */
export function opaque(name: string, type: string): SQL {
  return sql`(select ${sql.placeholder(name)}::${sql.raw(type)})`;
}
