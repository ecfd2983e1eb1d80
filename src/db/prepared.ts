import { type SQL, sql } from "drizzle-orm";
import { PgDialect } from "drizzle-orm/pg-core";
import { type Queryable, rowsIn } from "./database";

/** The SQL of every hot query. Drizzle has postgres.js keep their plans, but does not tell PGlite of them. */
export const hotStatements = new Map<string, HotQuery>();

export interface HotQuery {
  /**
   * It only reads, and only one dataset, whose id or name is one of its parameters or columns. The embedded database can
   * then answer it during a long change to another dataset.
   */
  readsOneDataset?: boolean;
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

/** The same for raw SQL with placeholders. It is built only once, so it is as quick in a transaction. */
export function preparedStatement<Row>(
  name: string,
  statement: SQL,
  options: HotQuery = {},
): (db: Queryable, params: Record<string, unknown>) => Promise<Row[]> {
  const query = dialect.sqlToQuery(statement);
  hotStatements.set(query.sql, options);
  return async (db, params) => rowsIn(await db._.session.prepareQuery(query, undefined, name, false).execute(params));
}

/**
 * A parameter that is hidden from the planner in a subquery. If a value could simplify the plan, Postgres would
 * otherwise plan the statement again on every run.
 */
export function opaque(name: string, type: string): SQL {
  return sql`(select ${sql.placeholder(name)}::${sql.raw(type)})`;
}
