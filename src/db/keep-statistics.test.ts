import { sql } from "drizzle-orm";
import { expect, it } from "vitest";
import { setUpTestApp } from "@/testing/test-app";
import { rowsOf } from "./database";
import { refreshStatistics } from "./keep-statistics";

const createApp = setUpTestApp();

it("analyses a table once it is large, and again only when it has doubled", async () => {
  const { db } = (await createApp()).services;
  await db.execute(sql`create table growing (padding text) with (autovacuum_enabled = off)`);
  async function knownRowsAfter(added: number) {
    await db.execute(sql`insert into growing select repeat('x', 1000) from generate_series(1, ${added}::int)`);
    await refreshStatistics(db);
    return (await rowsOf(db, sql`select reltuples::int as rows from pg_class where relname = 'growing'`))[0].rows;
  }
  expect(await knownRowsAfter(100)).toBe(-1);
  expect(await knownRowsAfter(900)).toBe(1000);
  expect(await knownRowsAfter(500)).toBe(1000);
  expect(await knownRowsAfter(1000)).toBe(2500);
});
