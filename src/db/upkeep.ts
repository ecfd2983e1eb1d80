import { setImmediate as nextTurn } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { type Database, rowsOf } from "./database";

const EVERY_MS = 15_000;
/** A smaller table is read quickly under any plan. */
const FEWEST_PAGES = 128;
/** A table is vacuumed once this many of its rows are dead, and this share of the live ones more. */
const FEWEST_DEAD_ROWS = 1000;
const DEAD_SHARE = 0.2;
/** A tenth of Postgres's default, which samples 3,000 rows: the embedded database blocks while it works. */
const STATISTICS_TARGET = "10";
/** About how much of the write-ahead log a start after a crash replays. */
const CHECKPOINT_BYTES = 32 * 2 ** 20;

/** The tables that have doubled in size since they were analysed, or that have many dead rows. */
function neglectedTables(db: Database): Promise<{ name: string }[]> {
  return rowsOf(
    db,
    sql`select relname as name from pg_class
      where relkind = 'r' and relnamespace = 'public'::regnamespace and (
        pg_relation_size(oid) / current_setting('block_size')::int > greatest(2 * relpages, ${FEWEST_PAGES})
        or pg_stat_get_dead_tuples(oid) > ${FEWEST_DEAD_ROWS} + ${DEAD_SHARE}::float8 * greatest(reltuples, 0))`,
  );
}

/** Does what a Postgres server's background processes would. */
export async function tidyUp(db: Database): Promise<void> {
  await db.execute(sql`select set_config('default_statistics_target', ${STATISTICS_TARGET}, false)`);
  await db.execute(sql`select pg_stat_force_next_flush()`);
  for (const { name } of await neglectedTables(db)) {
    await db.execute(sql`vacuum (analyze) ${sql.identifier(name)}`);
    await nextTurn();
  }
  const overdue = await rowsOf(
    db,
    sql`select from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > ${CHECKPOINT_BYTES}`,
  );
  if (overdue.length > 0) await db.execute(sql`checkpoint`);
}

/**
 * The embedded database has no autovacuum and no checkpointer, so this runs `tidyUp` on a timer. Returns a function
 * that stops it.
 */
export async function startUpkeep(db: Database): Promise<() => Promise<void>> {
  // No answer depends on a round, and the next one tries again.
  const round = (): Promise<void> => tidyUp(db).catch(() => {});
  let tidying = round();
  const timer = setInterval(() => {
    tidying = tidying.then(round);
  }, EVERY_MS).unref();
  await tidying;
  return () => {
    clearInterval(timer);
    return tidying;
  };
}
