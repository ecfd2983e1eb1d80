import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { sql } from "drizzle-orm";
import postgres from "postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { rowsOf } from "@/db/database";
import { openPostgres } from "@/db/postgres";
import { apiKeys } from "@/db/schema/projects";
import { createScratchDatabase } from "@/testing/test-database";
import { readConfig } from "./config";
import { installFrom } from "./first-boot";
import { listen } from "./listen";
import { openDatabase } from "./open-database";

const POSTGRES = process.env.TEST_DATABASE_URL;

test.skipIf(!POSTGRES)(
  "instances that boot at once migrate once, make one admin and key, and share a secret",
  async () => {
    const scratch = await createScratchDatabase(POSTGRES!);
    onTestFinished(scratch.drop);
    const config = readConfig({ DATABASE_URL: scratch.url });
    const connections = await Promise.all([1, 2, 3, 4].map(() => openDatabase(config)));
    const installed = await Promise.all(connections.map(({ db }) => installFrom(config, db)));
    expect(installed.filter(({ firstAccess }) => firstAccess)).toHaveLength(1);
    expect(new Set(installed.map(({ authSecret }) => authSecret)).size).toBe(1);
    expect(await connections[0].db.select().from(apiKeys)).toHaveLength(1);
    await Promise.all(connections.map((connection) => connection.close()));
  },
);

test("a Postgres that does not answer is named, without its password", async () => {
  const vacated = await listen({ HOST: "localhost", PORT: 0 });
  await vacated.drain();
  const opening = openDatabase(readConfig({ DATABASE_URL: `postgres://soda:hunter2@127.0.0.1:${vacated.port}/soda` }));
  await expect(opening).rejects.toThrow(/^DATABASE_URL does not connect: .*ECONNREFUSED/);
  await expect(opening).rejects.not.toThrow(/hunter2/);
});

test("a DATA_DIR that cannot be written is named", async () => {
  const opening = openDatabase(readConfig({ DATA_DIR: fileURLToPath(import.meta.url) }));
  await expect(opening).rejects.toThrow(/^DATA_DIR .* cannot be written/);
});

test("a Postgres with no TLS is refused where TLS is needed, with both cures", async () => {
  const server = createServer((socket) => socket.on("error", () => {}).once("data", () => socket.write("N")));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const DATABASE_URL = `postgres://soda@127.0.0.1:${server.address().port}/soda?sslmode=require`;
  await expect(openDatabase(readConfig({ DATABASE_URL }))).rejects.toThrow(/Turn TLS on.*sslmode=disable/);
});

async function isDirect() {
  const { db, close } = await openPostgres(POSTGRES);
  await close();
  return db.$client.options.prepare;
}

// A pooler takes no search path, and has errors of its own.
describe.runIf(POSTGRES && (await isDirect()))("on Postgres", () => {
  async function scratchWith(statements) {
    const scratch = await createScratchDatabase(POSTGRES);
    onTestFinished(scratch.drop);
    const admin = postgres(scratch.url);
    await admin.unsafe(statements).finally(() => admin.end());
    return scratch.url;
  }

  test("pgvector is found in a schema of its own, by a URL that was made for Prisma", async () => {
    const url = await scratchWith('create schema "Extensions"; create extension vector schema "Extensions"');
    const { db, close } = await openDatabase(
      readConfig({ DATABASE_URL: `${url}?pgbouncer=true&schema=public&supa=x` }),
    );
    const distance = rowsOf(db, sql`select '[1,0]'::halfvec <=> '[0,1]' as distance`);
    expect(await distance.finally(close)).toEqual([{ distance: 1 }]);
  });

  test.each([
    ["an old pgvector", "create extension vector; update pg_extension set extversion = '0.6.2'", "", /0\.6\.2.*0\.7/],
    ["a table of the same name", "create table messages ()", "", /"messages" already exists.*database of its own/],
    ["a database that is missing", "select", "_gone", /does not exist\. Create that database/],
    ["an option that nobody knows", "select", "?colour=red", /"colour"\. Remove that option/],
  ])("%s is named", async (_, statements, suffix, cause) => {
    const DATABASE_URL = `${await scratchWith(statements)}${suffix}`;
    await expect(openDatabase(readConfig({ DATABASE_URL }))).rejects.toThrow(cause);
  });
});
