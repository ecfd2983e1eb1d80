import { sql } from "drizzle-orm";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import { type Database, type Queryable, rowsOf } from "./database";

/** "soda" in ASCII. */
const MIGRATION_LOCK = 0x736f6461;

/** How many migrations have run, by the table that drizzle-kit keeps too. It is the version of the stored format. */
export async function storedVersion(db: Queryable): Promise<number> {
  const tables = await rowsOf(
    db,
    sql`select 1 from pg_tables where schemaname = 'drizzle' and tablename = '__drizzle_migrations'`,
  );
  if (tables.length === 0) return 0;
  const [run] = await rowsOf<{ count: number }>(db, sql`select count(*)::int from drizzle.__drizzle_migrations`);
  return run?.count ?? 0;
}

export async function pendingMigrations(db: Queryable, folder: string, upTo?: number): Promise<MigrationMeta[]> {
  return readMigrationFiles({ migrationsFolder: folder }).slice(await storedVersion(db), upTo);
}

/**
 * Runs what is pending, and says how many that was. Drizzle's own migrator decides what to run before it holds any
 * lock, so instances that boot together would each run it. This lock ends with the transaction, which suits poolers.
 */
export function migrate(db: Queryable, folder: string, upTo?: number): Promise<number> {
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    const pending = await pendingMigrations(tx, folder, upTo);
    if (pending.length === 0) return 0;
    await tx.execute(sql`create schema if not exists drizzle`);
    await tx.execute(sql`
      create table if not exists drizzle.__drizzle_migrations
        (id serial primary key, hash text not null, created_at bigint)`);
    for (const { sql: statements, hash, folderMillis } of pending) {
      for (const statement of statements) await tx.execute(sql.raw(statement));
      await tx.execute(
        sql`insert into drizzle.__drizzle_migrations (hash, created_at) values (${hash}, ${folderMillis})`,
      );
    }
    return pending.length;
  });
}
