import { fsyncSync } from "node:fs";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test, vi } from "vitest";
import { openEmbeddedCopy } from "@/testing/test-database";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, fsyncSync: vi.fn(fs.fsyncSync) };
});

test("the embedded database syncs each commit to disk before it returns, and no read", async () => {
  const { db, close } = await openEmbeddedCopy();
  onTestFinished(close);
  await db.execute(sql`create table notes (note int)`);
  for (const note of [1, 2, 3]) {
    fsyncSync.mockClear();
    await db.transaction((tx) => tx.execute(sql`insert into notes values (${note})`));
    expect(fsyncSync).toHaveBeenCalled();
  }
  fsyncSync.mockClear();
  await db.execute(sql`select * from notes`);
  expect(fsyncSync).not.toHaveBeenCalled();
});
