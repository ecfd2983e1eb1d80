import { fstatSync, fsyncSync, readFileSync, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { copyEmbeddedTemplate } from "@/testing/embedded-template";
import { rowsOf } from "./database";
import { openEmbedded } from "./embedded";

const { fsyncSync: realSync } = await vi.importActual("node:fs");
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, fsyncSync: vi.fn(fs.fsyncSync) };
});

let folder;
let connection;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "soda-test-"));
  await copyEmbeddedTemplate(folder);
  connection = await openEmbedded(folder);
  await connection.db.execute(sql`create table scribbles (note text)`);
});
afterAll(async () => {
  await connection.close();
  await rm(folder, { recursive: true });
});

/** Calls `look` each time that the file or folder at `path` has really been synced. */
function onSync(path, look) {
  fsyncSync.mockImplementation((descriptor) => {
    realSync(descriptor);
    if (fstatSync(descriptor).ino === statSync(path).ino) look();
  });
}

test("a commit returns only once the log that holds it is synced, with nothing written after", async () => {
  const { db } = connection;
  const [{ name }] = await rowsOf(db, sql`select pg_walfile_name(pg_current_wal_insert_lsn()) as name`);
  const log = join(folder, "pg_wal", name);
  let onDisk = Buffer.alloc(0);
  onSync(log, () => (onDisk = readFileSync(log)));
  const insert = (target, note) => target.execute(sql`insert into scribbles values (${note})`);
  for (let count = 0; count < 6; count++) {
    const note = `note number ${count}`;
    await (count % 2 ? insert(db, note) : db.transaction((tx) => insert(tx, note)));
    expect(onDisk.includes(note)).toBe(true);
    expect(onDisk.equals(readFileSync(log))).toBe(true);
  }
});

test("a new file of the log is synced into its folder", async () => {
  const synced = vi.fn();
  onSync(join(folder, "pg_wal"), synced);
  await connection.db.execute(sql`select pg_switch_wal()`);
  await connection.db.execute(sql`insert into scribbles values ('in the next file')`);
  expect(synced).toHaveBeenCalled();
});

test("a read syncs nothing", async () => {
  fsyncSync.mockClear();
  await connection.db.execute(sql`select * from scribbles`);
  expect(fsyncSync).not.toHaveBeenCalled();
});
