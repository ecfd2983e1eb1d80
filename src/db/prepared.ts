import type { Database } from "./database";

/** Builds a hot query once per database, so that neither Drizzle nor Postgres plans it on each request. */
export function preparedOnce<Query extends object>(prepare: (db: Database) => Query): (db: Database) => Query {
  const queries = new WeakMap<Database, Query>();
  return (db) => {
    const query = queries.get(db) ?? prepare(db);
    queries.set(db, query);
    return query;
  };
}
