import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { MIGRATIONS } from "@/testing/repository";
import { openTestDatabase } from "@/testing/test-database";
import { restoreBackup } from "./backup/restore-backup";
import { writeBackup } from "./backup/write-backup";
import { rowsOf } from "./database";
import { latestVersion, migrate, needsMigrating, storedVersion, tablesAt } from "./migrate";

let connection;
let db;
let otherApp;
const latest = latestVersion(MIGRATIONS);
const run = (statement) => rowsOf(db, sql.raw(statement));

beforeAll(async () => {
  connection = await openTestDatabase();
  db = connection.db;
  otherApp = await mkdtemp(join(tmpdir(), "soda-test-"));
  await mkdir(join(otherApp, "meta"));
});
afterAll(async () => {
  await connection.close();
  await rm(otherApp, { recursive: true });
});

async function empty() {
  await run("drop schema if exists public, drizzle, soda_migrations cascade");
  await run("create schema public");
}
beforeEach(empty);

/** Drizzle's own migrator, which keeps the journal that all its users share. */
const migrateWithDrizzle = (migrations) => db.dialect.migrate(migrations, db.session, {});

/** Another app makes `count` tables, in migrations that are older than any of Soda's. */
async function migrateOtherApp(count) {
  const entries = Array.from({ length: count }, (_, index) => ({ tag: `shop_${index}`, when: 1000 + index }));
  await writeFile(join(otherApp, "meta/_journal.json"), JSON.stringify({ entries }));
  for (const { tag } of entries) await writeFile(join(otherApp, `${tag}.sql`), `create table ${tag} as select 1 as id`);
  await migrateWithDrizzle(readMigrationFiles({ migrationsFolder: otherApp }));
}

const firstRelease = readMigrationFiles({ migrationsFolder: MIGRATIONS }).slice(0, 5);
const tables = async () =>
  (await run("select tablename::text as name from pg_tables where schemaname = 'public'")).map(({ name }) => name);

async function expectBothWhole(shopTables) {
  const shop = Array.from({ length: shopTables }, (_, index) => `shop_${index}`);
  expect((await tables()).sort()).toEqual([...tablesAt(MIGRATIONS, latest), ...shop].sort());
  expect(await run("select from drizzle.__drizzle_migrations")).toHaveLength(shopTables);
  expect([await storedVersion(db, MIGRATIONS), await needsMigrating(db, MIGRATIONS)]).toEqual([latest, false]);
}

async function backUp() {
  let saved;
  await writeBackup(db, MIGRATIONS, new Date(), async (lines) => {
    saved = await text(lines);
  });
  return saved;
}

test.each([2, 40])("Soda and an app with %i migrations of Drizzle's each run all their own", async (count) => {
  await migrateOtherApp(count);
  await migrate(db, MIGRATIONS);
  await migrateOtherApp(count + 1);
  await expectBothWhole(count + 1);
});

test.each([
  ["all five of its migrations", firstRelease],
  ["only four, having taken the other app's for its first", firstRelease.slice(1)],
])("a database in which the first release noted %s moves to Soda's own journal", async (_, noted) => {
  await run("create extension vector");
  await migrateOtherApp(1);
  await migrateWithDrizzle(noted);
  await run("insert into installation values ('kept', 'as it was')");
  expect([await storedVersion(db, MIGRATIONS), await needsMigrating(db, MIGRATIONS)]).toEqual([5, true]);
  expect(await backUp()).toMatch(/"storedVersion":5,.*as it was/s);

  await migrate(db, MIGRATIONS);
  await migrateOtherApp(2);
  await expectBothWhole(2);
  expect(await run("select value from installation where key = 'kept'")).toEqual([{ value: "as it was" }]);
});

test("a database that a later release has migrated is refused", async () => {
  await migrate(db, MIGRATIONS);
  await run("insert into soda_migrations.journal (hash, created_at) values ('later', 1)");
  for (const use of [() => needsMigrating(db, MIGRATIONS), () => migrate(db, MIGRATIONS), backUp]) {
    await expect(use()).rejects.toThrow(/later release.*Upgrade Soda/);
  }
});

test("a backup holds none of another app's tables, and is restored beside them", async () => {
  await migrateOtherApp(2);
  const first = await readFile(new URL("../testing/first-format/backup.jsonl", import.meta.url), "utf8");
  await restoreBackup(db, MIGRATIONS, [first]);
  await expectBothWhole(2);
  expect(await backUp()).not.toContain("shop_");
});
