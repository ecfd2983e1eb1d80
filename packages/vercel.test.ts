import { copyFileSync, cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { MemorySoda } from "@/client";
import { listen } from "@/server/listen";
import { REPOSITORY } from "@/testing/repository";
import { request } from "@/testing/request";
import { createScratchDatabase } from "@/testing/test-database";
import { setUpProjects } from "./scratch";
import { run, serve } from "./shell";

const FUNCTION_LIMIT_MB = 250;
const PASSWORD = "the first admin's password";

const newProject = setUpProjects();
const { TEST_DATABASE_URL } = process.env;
const { installCommand, buildCommand } = JSON.parse(readFileSync(join(REPOSITORY, "vercel.json"), "utf8"));
const folder = join(newProject("vercel"), "soda");
let env;
let buildLog;
/** The files of all routes together, so that no grouping of routes into functions can be larger. */
let traced;

beforeAll(async () => {
  if (!TEST_DATABASE_URL) throw new Error("Set TEST_DATABASE_URL to a Postgres with pgvector.");
  const database = await createScratchDatabase(TEST_DATABASE_URL);
  env = { VERCEL: "1", DATABASE_URL: database.url, INNGEST_EVENT_KEY: "unused", INNGEST_SIGNING_KEY: "unused" };
  await run(`git clone --quiet "${REPOSITORY}" "${folder}"`, REPOSITORY);
  await run(installCommand, folder);
  buildLog = await run(buildCommand, folder, { ...env, ADMIN_PASSWORD: PASSWORD });
  const traces = readdirSync(join(folder, ".next"), { recursive: true }).filter((file) => file.endsWith(".nft.json"));
  const files = traces.flatMap((trace) => {
    const path = join(folder, ".next", trace);
    return JSON.parse(readFileSync(path, "utf8")).files.map((file) => join(dirname(path), file));
  });
  traced = [...new Set(files)];
  return database.drop;
});

test("the traced files are under Vercel's limit, and hold no embedded database or local model", () => {
  const megabytes = traced.reduce((sum, file) => sum + lstatSync(file).size, 0) / 1e6;
  console.log(`All routes together trace ${traced.length} files, of ${megabytes.toFixed(1)} MB.`);
  expect(megabytes).toBeLessThan(FUNCTION_LIMIT_MB);
  const unwanted = /^node_modules\/(@electric-sql|@huggingface|onnxruntime|@?node-llama-cpp|fs-native-extensions)/;
  expect(traced.map((file) => relative(folder, file)).filter((file) => unwanted.test(file))).toEqual([]);
});

test("the build migrates and logs no secret, and the app serves with only the traced packages", async () => {
  expect(buildLog).toContain("The database is up to date.");
  expect(buildLog).not.toMatch(/password|ms_\w{64}/i);
  const [installed, kept] = [join(folder, "node_modules"), join(folder, "traced_modules")];
  for (const file of traced.filter((path) => path.startsWith(installed) && lstatSync(path).isFile())) {
    mkdirSync(dirname(file.replace(installed, kept)), { recursive: true });
    copyFileSync(file, file.replace(installed, kept));
  }
  // Vercel starts a function with a launcher of its own. Here that takes the whole of Next.js and what it depends on.
  const { dependencies } = JSON.parse(readFileSync(join(installed, "next/package.json"), "utf8"));
  for (const name of ["next", "@next", ...Object.keys(dependencies)])
    cpSync(join(installed, name), join(kept, name), { recursive: true });
  renameSync(installed, join(folder, "../unused"));
  renameSync(kept, installed);

  // Stands in for Inngest, so that no event leaves the machine.
  const inngest = await listen({ HOST: "127.0.0.1", PORT: 0 });
  inngest.http.on("request", (_event, reply) => reply.end('{"ids": [], "status": 200}'));
  onTestFinished(inngest.drain);
  const app = serve("node node_modules/next/dist/bin/next start --hostname 127.0.0.1 --port 0", folder, {
    ...env,
    INNGEST_BASE_URL: `http://127.0.0.1:${inngest.port}`,
  });
  onTestFinished(app.stop);
  const [url] = await app.printed(/http:\/\/127\.0\.0\.1:\d+/);
  const { token } = (await request(url, "POST /auth/login", { body: { username: "admin", password: PASSWORD } })).json;
  const [{ id }] = (await request(url, "GET /dashboard/projects", { token })).json.projects;
  const { key: apiKey } = (await request(url, `POST /dashboard/projects/${id}/api-keys`, { token, body: {} })).json;
  const memory = new MemorySoda({ baseUrl: url, apiKey });
  await memory.addFacts("ada", [{ predicate: "keeps", object: "bees" }]);
  expect((await memory.recall({ dataset: "ada", query: "bees" })).context).toContain("user keeps bees");
  const listTools = {
    token: apiKey,
    body: { jsonrpc: "2.0", id: 1, method: "tools/list" },
    headers: { accept: "application/json, text/event-stream" },
  };
  expect((await request(url, "POST /mcp?dataset=ada", listTools)).text).toContain('"remember"');
  for (const path of ["/sign-in", "/openapi.json", "/reference"])
    expect((await request(url, `GET ${path}`)).status).toBe(200);
});
