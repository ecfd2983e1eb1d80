import { expect, onTestFinished, test } from "vitest";
import { apiKeys } from "@/db/schema/projects";
import { openTestDatabase } from "@/testing/test-database";
import { readConfig } from "./config";
import { installFrom } from "./first-boot";

test("on a serverless host, a first boot needs ADMIN_PASSWORD and makes no secret to print", async () => {
  const { db, close } = await openTestDatabase();
  onTestFinished(close);
  const env = { VERCEL: "1", DATABASE_URL: "postgres://unused", INNGEST_EVENT_KEY: "a", INNGEST_SIGNING_KEY: "b" };
  await expect(installFrom(readConfig(env), db)).rejects.toThrow(/^Set ADMIN_PASSWORD/);

  const first = await installFrom(readConfig({ ...env, ADMIN_PASSWORD: "a long password" }), db);
  expect(first.firstAccess).toBeNull();
  expect(await db.select().from(apiKeys)).toEqual([]);
  expect(await installFrom(readConfig(env), db)).toEqual(first);
});
