import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres from "postgres";
import type { Connection } from "@/db/database";
import { migrate } from "@/db/migrate";
import { openPostgres } from "@/db/postgres";
import { copyEmbeddedTemplate } from "./embedded-template";
import { MIGRATIONS } from "./repository";

export interface ScratchDatabase {
  url: string;
  drop(): Promise<void>;
}

/** An empty database of its own on the Postgres server at `serverUrl`. */
export async function createScratchDatabase(serverUrl: string): Promise<ScratchDatabase> {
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

function thenRemove(connection: Connection, remove: () => Promise<void>): Connection {
  return { ...connection, close: () => connection.close().then(remove) };
}

async function openOnPostgres(serverUrl: string): Promise<Connection> {
  const scratch = await createScratchDatabase(serverUrl);
  const connection = await openPostgres(scratch.url);
  await migrate(connection.db, MIGRATIONS);
  return thenRemove(connection, scratch.drop);
}

export async function openEmbeddedCopy(): Promise<Connection> {
  const folder = await mkdtemp(join(tmpdir(), "soda-test-"));
  await copyEmbeddedTemplate(folder);
  const { openEmbedded } = await import("@/db/embedded");
  return thenRemove(await openEmbedded(folder), () => rm(folder, { recursive: true }));
}

/** A migrated, empty database: on Postgres when TEST_DATABASE_URL is set, else embedded. */
export function openTestDatabase(): Promise<Connection> {
  const serverUrl = process.env.TEST_DATABASE_URL;
  return serverUrl ? openOnPostgres(serverUrl) : openEmbeddedCopy();
}
