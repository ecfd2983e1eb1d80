import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdir, open, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { waitForLock } from "fs-native-extensions";
import { migrate } from "@/db/migrate";
import { MIGRATIONS, REPOSITORY } from "./repository";

// Inside node_modules, so that installing another PGlite clears it.
const TEMPLATES = join(REPOSITORY, "node_modules/.cache/soda-test-databases");

async function createTemplate(template: string): Promise<void> {
  const draft = `${template}.draft`;
  await rm(draft, { recursive: true, force: true });
  const { openEmbedded } = await import("@/db/embedded");
  const connection = await openEmbedded(draft);
  await migrate(connection.db, MIGRATIONS);
  await connection.close();
  await rename(draft, template);
}

/** Puts a migrated embedded database in `folder`. Making one takes seconds, so it is made once and copied. */
export async function copyEmbeddedTemplate(folder: string): Promise<void> {
  const migrations = JSON.stringify(readMigrationFiles({ migrationsFolder: MIGRATIONS }));
  const template = join(TEMPLATES, hash("sha256", migrations).slice(0, 16));
  await mkdir(TEMPLATES, { recursive: true });
  const lock = await open(`${template}.lock`, "a+");
  try {
    await waitForLock(lock.fd);
    if (!existsSync(template)) await createTemplate(template);
  } finally {
    await lock.close();
  }
  await cp(template, folder, { recursive: true });
}
