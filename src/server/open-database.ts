import { join } from "node:path";
import { sql } from "drizzle-orm";
import { type Connection, type Database, rowsOf } from "@/db/database";
import { migrate, needsMigrating } from "@/db/migrate";
import { errorCode, rootCause } from "@/db/outage";
import { openPostgres } from "@/db/postgres";
import { bootError } from "./boot-error";
import type { Config } from "./config";
import { packageRoot } from "./package-root";

const NAME_TAKEN = "42P07";

/** Safe to show only while booting, when no query holds users' text. */
function reasonFor(error: unknown): string {
  const cause = rootCause(error);
  return (cause instanceof Error && cause.message) || errorCode(error);
}

async function connect(url: string): Promise<Connection> {
  try {
    return await openPostgres(url);
  } catch {
    throw bootError("DATABASE_URL is not valid. Check its form, and URL-encode any symbols in its password.");
  }
}

async function openInFolder(dataDir: string): Promise<Connection> {
  // Known at build time, so the bundler drops the import, and the embedded database stays out of the functions.
  if (!process.env.SODA_VERCEL_BUILD) return (await import("./open-data-dir")).openDataDir(dataDir);
  throw bootError("DATABASE_URL is not set, and a build for Vercel needs it.");
}

async function checkPostgres(db: Database): Promise<void> {
  const found = await rowsOf(db, sql`select 1 from pg_available_extensions where name = 'vector'`).catch((error) => {
    throw bootError(`DATABASE_URL does not connect: ${reasonFor(error)}. Check it, and that Postgres is running.`);
  });
  if (found.length === 0)
    throw bootError("The Postgres at DATABASE_URL has no pgvector. Install pgvector 0.7 or later.");
}

export function migrationsFolder(): string {
  return join(/* turbopackIgnore: true */ packageRoot(), "drizzle");
}

async function bringUpToDate(db: Database, mayMigrate: boolean): Promise<void> {
  const folder = migrationsFolder();
  if (!(await needsMigrating(db, folder))) return;
  if (!mayMigrate) {
    throw bootError("The database has migrations to run, and MIGRATE_ON_START is false. Run `soda migrate` first.");
  }
  await migrate(db, folder).catch((error: unknown) => {
    const cure =
      errorCode(error) === NAME_TAKEN
        ? "Another app's table has the name of one of Soda's, so give Soda a database of its own."
        : "Soda's user must be allowed to create schemas, tables and the vector extension.";
    throw bootError(`Migrating the database failed, and changed nothing: ${reasonFor(error)}. ${cure}`);
  });
}

async function checked(connection: Connection, check: (db: Database) => Promise<void>): Promise<Connection> {
  try {
    await check(connection.db);
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  }
}

/** The database as it is. On Postgres, the embedded one is never even loaded. */
export async function openUnmigrated({ DATABASE_URL, DATA_DIR }: Config): Promise<Connection> {
  return DATABASE_URL ? checked(await connect(DATABASE_URL), checkPostgres) : openInFolder(DATA_DIR);
}

export async function openDatabase(config: Config): Promise<Connection> {
  return checked(await openUnmigrated(config), (db) => bringUpToDate(db, config.MIGRATE_ON_START));
}
