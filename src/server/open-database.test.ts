import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TLSSocket } from "node:tls";
import { fileURLToPath } from "node:url";
import { sql } from "drizzle-orm";
import postgres from "postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { rowsOf } from "@/db/database";
import { migrate, storedVersion } from "@/db/migrate";
import { openPostgres } from "@/db/postgres";
import { apiKeys } from "@/db/schema/projects";
import { MIGRATIONS } from "@/testing/repository";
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

test("a certificate that fails its check is named, and each way out gets past it", async () => {
  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=elsewhere -keyout -";
  const pem = execFileSync("openssl", options.split(" "), { stdio: "pipe" });
  const folder = mkdtempSync(join(tmpdir(), "soda-"));
  const root = join(folder, "root.crt");
  writeFileSync(root, pem);
  const refusal = Buffer.from("E\0\0\0\x1cSFATAL\0C28P01\0MReached\0\0");
  const server = createServer((socket) =>
    socket
      .on("error", () => {})
      .once("data", () => {
        socket.write("S");
        const secure = new TLSSocket(socket, { isServer: true, key: pem, cert: pem });
        secure.on("error", () => {}).once("data", () => secure.end(refusal));
      }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  const open = (query) =>
    openDatabase(readConfig({ DATABASE_URL: `postgres://soda@127.0.0.1:${server.address().port}/soda?${query}` }));
  await expect(open("sslmode=verify-full")).rejects.toThrow(/self-signed.*sslrootcert=FILE.*sslmode=no-verify/);
  await expect(open(`sslmode=verify-full&sslrootcert=${root}`)).rejects.toThrow(/does not match.*sslmode=verify-ca/);
  await expect(open(`sslmode=verify-ca&sslrootcert=${root}`)).rejects.toThrow(/Reached/);
  await expect(open("sslmode=no-verify")).rejects.toThrow(/Reached/);
});

test.skipIf(!POSTGRES)("a preview on Vercel sets up an empty database, and upgrades one only if told to", async () => {
  const [used, empty] = [await createScratchDatabase(POSTGRES), await createScratchDatabase(POSTGRES)];
  const { db, close } = await openPostgres(used.url);
  onTestFinished(() => close().then(() => Promise.all([used.drop(), empty.drop()])));
  await migrate(db, MIGRATIONS, 5);
  const preview = async (env) => (await openDatabase(readConfig({ VERCEL_ENV: "preview", ...env }))).close();
  await preview({ DATABASE_URL: empty.url });
  await expect(preview({ DATABASE_URL: used.url })).rejects.toThrow(/preview.*production.*MIGRATE_ON_START=true/);
  expect(await storedVersion(db, MIGRATIONS)).toBe(5);
  await preview({ DATABASE_URL: used.url, MIGRATE_ON_START: "true" });
  expect(await storedVersion(db, MIGRATIONS)).toBeGreaterThan(5);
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
