import type { Queryable } from "./database";

/** The SQL of every hot query. Drizzle has postgres.js keep their plans, but does not tell PGlite of them. */
export const hotStatements = new Set<string>();

/** Builds a hot query once per database, so that neither Drizzle nor Postgres plans it on each request. */
export function preparedOnce<Query extends { getQuery(): { sql: string } }>(
  prepare: (db: Queryable) => Query,
): (db: Queryable) => Query {
  const queries = new WeakMap<Queryable, Query>();
  return (db) => {
    const known = queries.get(db);
    if (known) return known;
    const query = prepare(db);
    queries.set(db, query);
    hotStatements.add(query.getQuery().sql);
    return query;
  };
}
