import { sql } from "drizzle-orm";
import { MINUTE_MS } from "@/contract/time";
import { type Database, rowsOf } from "./database";

/** A smaller table is read quickly under any plan. */
const FEWEST_PAGES = 128;
/** A tenth of Postgres's default, which samples 3,000 rows: the embedded database blocks while it works. */
const STATISTICS_TARGET = "10";

/** Analyses each table that has doubled since it last was, so the work over a table's life stays small. */
export function refreshStatistics(db: Database): Promise<void> {
  return db.transaction(async (tx) => {
    const grown = await rowsOf<{ name: string }>(
      tx,
      sql`select relname as name from pg_class
        where relkind = 'r' and relnamespace = 'public'::regnamespace
          and pg_relation_size(oid) / current_setting('block_size')::int > greatest(2 * relpages, ${FEWEST_PAGES})`,
    );
    await tx.execute(sql`select set_config('default_statistics_target', ${STATISTICS_TARGET}, true)`);
    for (const { name } of grown) await tx.execute(sql`analyze ${sql.identifier(name)}`);
  });
}

/** The embedded database has no autovacuum, and would plan every query blind. Returns the function that stops it. */
export async function keepStatistics(db: Database): Promise<() => Promise<void>> {
  // Statistics only make queries quicker, and the next minute tries again.
  const refresh = (): Promise<void> => refreshStatistics(db).catch(() => {});
  let refreshing = refresh();
  const timer = setInterval(() => {
    refreshing = refresh();
  }, MINUTE_MS).unref();
  await refreshing;
  return () => {
    clearInterval(timer);
    return refreshing;
  };
}
