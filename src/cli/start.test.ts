import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { MemorySoda } from "@/client";
import { readConfig } from "@/server/config";
import { openDatabase } from "@/server/open-database";
import { type LaunchedServer, launchServer, runSoda } from "@/testing/launch-server";
import { request } from "@/testing/request";
import { createScratchDatabase } from "@/testing/test-database";

const POSTGRES = process.env.TEST_DATABASE_URL;

async function launch(options) {
  const server = await launchServer(options);
  onTestFinished(server.stop);
  return server;
}

async function newFolder() {
  const folder = await mkdtemp(join(tmpdir(), "soda-start-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

async function refusalOf(env) {
  const soda = runSoda(["start", "--no-dashboard"], await newFolder(), { PORT: "0", ...env });
  expect(await soda.exited).toBe(1);
  return soda.output();
}

describe("a running server", () => {
  let server: LaunchedServer;
  let memory: MemorySoda;
  beforeAll(async () => {
    server = await launchServer({ env: { CORS_ORIGIN: "https://a.example,https://b.example" } });
    vi.stubEnv("MEMORY_SODA_BASE_URL", server.url);
    vi.stubEnv("MEMORY_SODA_API_KEY", server.apiKey);
    memory = new MemorySoda();
  });
  afterAll(() => {
    vi.unstubAllEnvs();
    return server.stop();
  });

  test("takes Memory Soda's three ways to create a thread", async () => {
    const dataset = "user_42";
    const sooner = await memory.createThread({ dataset, settings: { episodic: { autoEpisodeIntervalMs: 120_000 } } });
    const ephemeral = await memory.createThread({ dataset, settings: { episodic: { enabled: false } } });
    const compacting = await memory.createThread({ dataset, autoCompactThreshold: 30 });
    expect(sooner.settings.episodic).toMatchObject({ autoEpisodeIntervalMs: 120_000, enabled: true });
    expect(ephemeral.settings.episodic).toMatchObject({ autoEpisodeIntervalMs: 1_800_000, enabled: false });
    expect(compacting.settings.autoCompactThreshold).toBe(30);
  });

  test("takes the printed password, and a settings PATCH that changes what recall gives", async () => {
    const login = await request(server.url, "POST /auth/login", {
      body: { username: "admin", password: server.password },
    });
    const { token } = login.json;
    const [project] = (await request(server.url, "GET /dashboard/projects", { token })).json.projects;
    await memory.addFacts(
      "fan",
      Array.from({ length: 20 }, (_, band) => ({ predicate: "likes", object: `band ${band}` })),
    );
    expect((await memory.recall({ dataset: "fan" })).factCount).toBe(8);

    const body = '{"semantic":{"factsInContext":12}}';
    const patched = await request(server.url, `PATCH /dashboard/projects/${project.id}/settings`, { token, body });
    expect(patched.json.settings.semantic).toMatchObject({ factsInContext: 12, retrievalMinConfidence: 0.5 });
    expect((await memory.recall({ dataset: "fan" })).factCount).toBe(12);
  });

  test.each([
    ["https://b.example", "https://b.example"],
    ["http://localhost:3000", null],
  ])("answers a page from %s as CORS_ORIGIN says", async (origin, allowed) => {
    const { headers } = await fetch(`${server.url}/health`, { headers: { origin } });
    expect(headers.get("access-control-allow-origin")).toBe(allowed);
  });

  test("keeps its port from another", async () => {
    const PORT = new URL(server.url).port;
    expect(await refusalOf({ PORT })).toContain(`PORT ${PORT} is in use`);
  });

  test.skipIf(POSTGRES)("keeps its DATA_DIR from another, even while it is frozen", async () => {
    process.kill(server.pid, "SIGSTOP");
    const refusal = await refusalOf(server.database).finally(() => process.kill(server.pid, "SIGCONT"));
    expect(refusal).toMatch(/DATA_DIR .* is in use/);
  });

  test("leaves its data to the next after it is killed, which prints no secret and stops cleanly", async () => {
    const { threadId } = await memory.createThread();
    await server.kill("SIGKILL");
    const next = await launch({ env: server.database });
    expect(next.output()).not.toMatch(/Password|ms_/);
    expect(await new MemorySoda({ baseUrl: next.url }).getThread(threadId)).toMatchObject({ threadId });
    expect(await next.kill("SIGTERM")).toBe(0);
    if (POSTGRES) return;
    // Postgres notes its state after 16 bytes of this file, and 1 is "shut down", with no log to replay.
    expect((await readFile(join(server.database.DATA_DIR, "postgres/global/pg_control"))).readInt32LE(16)).toBe(1);
  });
});

test("reads .env, which the environment outranks", async () => {
  const folder = await newFolder();
  await writeFile(join(folder, ".env"), "PORT=eighty\nMIGRATE_ON_START=maybe\n");
  const soda = runSoda(["start"], folder, { PORT: "0" });
  expect(await soda.exited).toBe(1);
  expect(soda.output()).toBe("soda: MIGRATE_ON_START is not valid. Use true or false.\n");
});

test.runIf(POSTGRES)("a first boot that fails as it stores its secret does not print it", async () => {
  const scratch = await createScratchDatabase(POSTGRES);
  onTestFinished(scratch.drop);
  const { db, close } = await openDatabase(readConfig({ DATABASE_URL: scratch.url }));
  await db.execute(sql`alter table installation add check (key <> 'auth_secret')`).finally(close);
  for (const command of [["start", "--no-dashboard"], ["migrate"]]) {
    const soda = runSoda(command, await newFolder(), { PORT: "0", DATABASE_URL: scratch.url });
    expect(await soda.exited).toBe(1);
    expect(soda.output()).toMatch(/^soda: It failed with \w+ 23514[^\n]*\n$/);
  }
});

test("with MIGRATE_ON_START off, serves only after `soda migrate`, which makes the admin that is asked for", async () => {
  const scratch = POSTGRES ? await createScratchDatabase(POSTGRES) : null;
  onTestFinished(() => scratch?.drop());
  const DATA_DIR = await newFolder();
  const env = { DATABASE_URL: scratch?.url, DATA_DIR, MIGRATE_ON_START: "false" };
  expect(await refusalOf(env)).toMatch(/MIGRATE_ON_START.*soda migrate/);

  const migration = runSoda(["migrate"], DATA_DIR, {
    ...env,
    ADMIN_USERNAME: "root",
    ADMIN_PASSWORD: "my own password",
  });
  expect(await migration.exited, migration.output()).toBe(0);
  expect(migration.output()).toMatch(/API key: +ms_/);
  expect(migration.output()).not.toContain("my own password");
  const { url } = await launch({ env });
  expect(
    (await request(url, "POST /auth/login", { body: { username: "root", password: "my own password" } })).status,
  ).toBe(200);
}, 120_000);
