import type { SQL } from "drizzle-orm";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";

/** The database, or a transaction on it. The embedded database hangs if its outer handle is used inside a transaction. */
export type Database = PgDatabase<PgQueryResultHKT>;

export interface Connection {
  kind: "postgres" | "embedded";
  db: Database;
  close(): Promise<void>;
}

/** The rows of a raw query, whichever driver ran it. Cast counts to int and pass times as ISO strings: drivers differ. */
export async function rowsOf<Row>(db: Database, query: SQL): Promise<Row[]> {
  const result = (await db.execute(query)) as Row[] | { rows: Row[] };
  return Array.isArray(result) ? result : result.rows;
}
