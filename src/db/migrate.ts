import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import { SodaError } from "@/contract/errors";
import { type Queryable, rowsOf } from "./database";

/** "soda" in ASCII. */
const MIGRATION_LOCK = 0x736f6461;

/** Not in a schema called `soda`: Postgres would put that first on the search path of a user of the same name. */
const JOURNAL = sql`soda_migrations.journal`;

/** Where the first release noted its migrations, as every other app that uses Drizzle does. */
const SHARED_JOURNAL = sql`drizzle.__drizzle_migrations`;
const FIRST_RELEASE_MIGRATIONS = 5;

async function mayRead(db: Queryable, schema: string, table: string): Promise<boolean> {
  const found = await rowsOf(
    db,
    sql`select from pg_class join pg_namespace on pg_namespace.oid = relnamespace
      where nspname = ${schema} and relname = ${table}
        and has_schema_privilege(relnamespace, 'usage') and has_table_privilege(pg_class.oid, 'select')`,
  );
  return found.length > 0;
}

function isOneOf(migrations: MigrationMeta[]) {
  return sql`created_at in ${migrations.map(({ folderMillis }) => folderMillis)}`;
}

/** How many migrations have run, and whether that is noted in the shared journal. */
async function readJournal(db: Queryable, known: MigrationMeta[]): Promise<{ version: number; isShared: boolean }> {
  if (await mayRead(db, "soda_migrations", "journal")) {
    const [own] = await rowsOf<{ count: number }>(db, sql`select count(*)::int from ${JOURNAL}`);
    const version = own?.count ?? 0;
    if (version <= known.length) return { version, isShared: false };
    throw new SodaError(
      "unavailable",
      `A later release of Soda has migrated this database to version ${version}, and this one knows only ` +
        `${known.length}. Upgrade Soda, or restore a backup from before that release into a new database.`,
    );
  }
  if (!(await mayRead(db, "drizzle", "__drizzle_migrations"))) return { version: 0, isShared: false };
  // By time and not by hash, which differs in a checkout with Windows line endings.
  const [shared] = await rowsOf<{ latest: string | null }>(
    db,
    sql`select max(created_at)::text as latest from ${SHARED_JOURNAL}
      where ${isOneOf(known.slice(0, FIRST_RELEASE_MIGRATIONS))}`,
  );
  const version = known.findIndex(({ folderMillis }) => String(folderMillis) === shared?.latest) + 1;
  return { version, isShared: version > 0 };
}

/** The version of the stored format: how many migrations have run. It refuses a database from a later release. */
export async function storedVersion(db: Queryable, folder: string): Promise<number> {
  return (await readJournal(db, readMigrationFiles({ migrationsFolder: folder }))).version;
}

export async function needsMigrating(db: Queryable, folder: string): Promise<boolean> {
  const known = readMigrationFiles({ migrationsFolder: folder });
  const { version, isShared } = await readJournal(db, known);
  return isShared || version < known.length;
}

/** Soda's own tables in a version of the stored format. Another app may have tables beside them. */
export function tablesAt(folder: string, version: number): string[] {
  const snapshot = join(folder, "meta", `${String(version - 1).padStart(4, "0")}_snapshot.json`);
  const { tables } = JSON.parse(readFileSync(snapshot, "utf8")) as { tables: Record<string, { name: string }> };
  return Object.values(tables)
    .map(({ name }) => name)
    .sort();
}

export function latestVersion(folder: string): number {
  return readMigrationFiles({ migrationsFolder: folder }).length;
}

/**
 * Runs the migrations that are pending, up to version `upTo`. Drizzle's own migrator decides what to run before it holds
 * any lock, so instances that boot together would each run it. This lock ends with the transaction, which suits poolers.
 */
export function migrate(db: Queryable, folder: string, upTo?: number): Promise<void> {
  const known = readMigrationFiles({ migrationsFolder: folder });
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    const { version, isShared } = await readJournal(tx, known);
    const note = ({ hash, folderMillis }: MigrationMeta): Promise<unknown> =>
      tx.execute(sql`insert into ${JOURNAL} (hash, created_at) values (${hash}, ${folderMillis})`);
    if (isShared || version === 0) {
      await tx.execute(sql`create schema if not exists soda_migrations`);
      await tx.execute(
        sql`create table if not exists ${JOURNAL} (id serial primary key, hash text not null, created_at bigint)`,
      );
    }
    if (isShared) {
      const done = known.slice(0, version);
      for (const migration of done) await note(migration);
      // Left there, they would make the other app skip each of its own migrations that is older than they are.
      await tx.execute(sql`delete from ${SHARED_JOURNAL} where ${isOneOf(done)}`);
    }
    for (const migration of known.slice(version, upTo)) {
      for (const statement of migration.sql) await tx.execute(sql.raw(statement));
      await note(migration);
    }
  });
}
