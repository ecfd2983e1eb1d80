import { sql } from "drizzle-orm";
import { expect, it } from "vitest";
import { setUpTestApp } from "@/testing/test-app";
import { openEmbeddedCopy } from "@/testing/test-database";
import { rowsOf } from "./database";
import { tidyUp } from "./upkeep";

const createApp = setUpTestApp(openEmbeddedCopy);

it("analyses a table once it is large, and again only when it has doubled", async () => {
  const { db } = (await createApp()).services;
  await db.execute(sql`create table growing (padding text)`);
  async function knownRowsAfter(added: number) {
    await db.execute(sql`insert into growing select repeat('x', 1000) from generate_series(1, ${added}::int)`);
    await tidyUp(db);
    return (await rowsOf(db, sql`select reltuples::int as rows from pg_class where relname = 'growing'`))[0].rows;
  }
  expect(await knownRowsAfter(100)).toBe(-1);
  expect(await knownRowsAfter(900)).toBe(1000);
  expect(await knownRowsAfter(500)).toBe(1000);
  expect(await knownRowsAfter(1000)).toBe(2500);
});

it("keeps a table that is rewritten over and over from growing", async () => {
  const { db } = (await createApp()).services;
  await db.execute(sql`create table churning (padding text)`);
  const sizes = [];
  for (let round = 0; round < 8; round++) {
    await db.execute(sql`delete from churning`);
    await db.execute(sql`insert into churning select repeat('x', 200) from generate_series(1, 2000)`);
    await tidyUp(db);
    sizes.push((await rowsOf(db, sql`select pg_relation_size('churning')::int as bytes`))[0].bytes);
  }
  expect(Math.max(...sizes)).toBeLessThan(2.2 * sizes[0]);
});

it("keeps short the log that a start after a crash would replay", async () => {
  const { db } = (await createApp()).services;
  const behind = sql`select (pg_current_wal_lsn() - redo_lsn)::int as bytes from pg_control_checkpoint()`;
  await db.execute(sql`select pg_logical_emit_message(true, 'padding', repeat('x', 34000000), true)`);
  expect((await rowsOf(db, behind))[0].bytes).toBeGreaterThan(34e6);
  await tidyUp(db);
  expect((await rowsOf(db, behind))[0].bytes).toBeLessThan(1e5);
});
