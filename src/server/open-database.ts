import { join } from "node:path";
import { sql } from "drizzle-orm";
import { type Connection, type Database, rowsOf } from "@/db/database";
import { migrate, needsMigrating, storedVersion } from "@/db/migrate";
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

async function openInFolder(dataDir: string): Promise<Connection> {
  // Known at build time, so the bundler drops the import, and the embedded database stays out of the functions.
  if (!process.env.SODA_VERCEL_BUILD) return (await import("./open-data-dir")).openDataDir(dataDir);
  throw bootError("DATABASE_URL is not set, and a build for Vercel needs it.");
}

/** What to do about a failure to connect, by its code. */
const CURES: [code: RegExp, cure: string][] = [
  [/^(ENOTFOUND|EAI_AGAIN)$/, "Check the host's name."],
  [/^ECONNREFUSED$/, "Check the host and the port, and that Postgres is running."],
  [/^E(NET|HOST)UNREACH$/, "If the host has only an IPv6 address, as Supabase's direct one does, use its pooler's."],
  [/TIME(D)?OUT$/, "Check the host and the port, and that no firewall or list of allowed addresses is in the way."],
  [
    /^SSL_NOT_SUPPORTED$/,
    "Turn TLS on in Postgres, or add ?sslmode=disable to send memory over that network unencrypted.",
  ],
  [/ALTNAME/, "Use the host's name that its certificate has, or add ?sslmode=verify-ca&sslrootcert=FILE."],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, "Renew Postgres's certificate, or correct this machine's clock."],
  [
    /CERT|SIGNATURE/,
    "Soda checks Postgres's certificate, and some hosts, such as Supabase and Amazon RDS, sign their own. Download " +
      "the host's root certificate and add ?sslrootcert=FILE, or add ?sslmode=no-verify to encrypt without the check.",
  ],
  [/^28P01$/, "Check the user and the password, and URL-encode any symbols in the password."],
  [/^28000$/, "Check the user, and that Postgres lets it in from this address."],
  [/^3D000$/, "Create that database, or correct its name."],
  [/^42704$/, "Remove that option from after the URL's `?`."],
  [/^53300$/, "Use the host's pooled address, or add ?max=3 to open fewer connections."],
];

function notConnected(error: unknown): never {
  const [, cure = "Check it, and that Postgres is running."] =
    CURES.find(([code]) => code.test(errorCode(error))) ?? [];
  throw bootError(`DATABASE_URL does not connect: ${reasonFor(error)}. ${cure}`);
}

interface Pgvector {
  /** The version that this database has, or else the one that it would get. */
  version: string;
  /** Null until it is installed in this database. */
  schema: string | null;
  isOnPath: boolean;
}

async function checkPostgres(db: Database): Promise<void> {
  const [pgvector] = await rowsOf<Pgvector>(
    db,
    sql`select coalesce(extversion, default_version) as version, extnamespace::regnamespace::text as schema,
        to_regtype('vector') is not null as "isOnPath"
      from pg_available_extensions left join pg_extension on extname = name where name = 'vector'`,
  ).catch(notConnected);
  if (!pgvector) throw bootError("The Postgres at DATABASE_URL has no pgvector. Install pgvector 0.7 or later.");
  const { version, schema, isOnPath } = pgvector;
  if (/^0\.[0-6]\./.test(version)) {
    const cure = `Install a later one${schema ? ", and run `alter extension vector update`" : ""}.`;
    throw bootError(`The Postgres at DATABASE_URL has pgvector ${version}, and Soda needs 0.7 or later. ${cure}`);
  }
  if (schema && !isOnPath) {
    throw bootError(
      `pgvector is in the schema ${schema}, which Soda's user may not use, or a pooler keeps off its search path. ` +
        `Run \`grant usage on schema ${schema} to USER\` and \`alter role USER set search_path = public, ${schema}\`.`,
    );
  }
}

export function migrationsFolder(): string {
  return join(/* turbopackIgnore: true */ packageRoot(), "drizzle");
}

async function bringUpToDate(db: Database, config: Config): Promise<void> {
  const folder = migrationsFolder();
  if (!(await needsMigrating(db, folder))) return;
  if (config.mayShareDatabase && (await storedVersion(db, folder)) > 0) {
    throw bootError(
      "This preview has migrations to run, on a database that production may be using, so it changed nothing. " +
        "Give previews a DATABASE_URL of their own, and then set MIGRATE_ON_START=true for them.",
    );
  }
  if (!config.MIGRATE_ON_START) {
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
  return DATABASE_URL ? checked(await openPostgres(DATABASE_URL), checkPostgres) : openInFolder(DATA_DIR);
}

export async function openDatabase(config: Config): Promise<Connection> {
  return checked(await openUnmigrated(config), (db) => bringUpToDate(db, config));
}
