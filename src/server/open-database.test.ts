import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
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
