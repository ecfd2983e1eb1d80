import { sql } from "drizzle-orm";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import { type Database, rowsOf } from "./database";

/** "soda" in ASCII. */
const MIGRATION_LOCK = 0x736f6461;

/** The migrations in `folder` that have not run, by the table that drizzle-kit keeps too. */
export async function pendingMigrations(db: Database, folder: string): Promise<MigrationMeta[]> {
  const all = readMigrationFiles({ migrationsFolder: folder });
  const tables = await rowsOf(
    db,
    sql`select 1 from pg_tables where schemaname = 'drizzle' and tablename = '__drizzle_migrations'`,
  );
  if (tables.length === 0) return all;
  const [last] = await rowsOf<{ at: number }>(
    db,
    sql`select coalesce(max(created_at), 0)::float8 as at from drizzle.__drizzle_migrations`,
  );
  return all.filter((migration) => migration.folderMillis > (last?.at ?? 0));
}

/**
 * Runs what is pending, and says how many that was. Drizzle's own migrator decides what to run before it holds any
 * lock, so instances that boot together would each run it. This lock ends with the transaction, which suits poolers.
 */
export function migrate(db: Database, folder: string): Promise<number> {
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    const pending = await pendingMigrations(tx, folder);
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
