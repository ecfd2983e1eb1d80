import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import postgres from "postgres";
import type { Connection } from "@/db/database";
import { openEmbedded } from "@/db/embedded";
import { openPostgres } from "@/db/postgres";

const MIGRATIONS = fileURLToPath(new URL("../../drizzle", import.meta.url));

/** An empty database of its own on the Postgres server at `serverUrl`. */
export async function createScratchDatabase(serverUrl: string): Promise<{ url: string; drop(): Promise<void> }> {
  const admin = postgres(serverUrl, { max: 1 });
  const name = `soda_test_${randomBytes(6).toString("hex")}`;
  await admin`create database ${admin(name)}`;
  const url = new URL(serverUrl);
  url.pathname = name;
  return {
    url: url.href,
    async drop() {
      await admin`drop database ${admin(name)} with (force)`;
      await admin.end();
    },
  };
}

/** A migrated, empty database: on Postgres when TEST_DATABASE_URL is set, else embedded and in memory. */
export async function openTestDatabase(): Promise<Connection> {
  const serverUrl = process.env.TEST_DATABASE_URL;
  const scratch = serverUrl ? await createScratchDatabase(serverUrl) : null;
  const connection = scratch ? openPostgres(scratch.url) : await openEmbedded("memory://");
  await connection.migrate(MIGRATIONS);
  return {
    ...connection,
    async close() {
      await connection.close();
      await scratch?.drop();
    },
  };
}
