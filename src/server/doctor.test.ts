import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { appRouter } from "@/api/router";
import { rememberEmbeddingModel, rememberedEmbeddingModel } from "@/models/embedding/remembered-model";
import { copyEmbeddedTemplate } from "@/testing/embedded-template";
import { runSoda } from "@/testing/launch-server";
import { geminiRateLimit, startModelServer } from "@/testing/model-server";
import { pipelineScript } from "@/testing/pipeline-script";
import { scriptedModel } from "@/testing/scripted-models";
import { setUpTestApp } from "@/testing/test-app";
import { signInOperator } from "@/testing/test-operator";
import { readConfig } from "./config";
import { runDoctor } from "./doctor";
import { openDatabase } from "./open-database";

const newApp = setUpTestApp();
const LIVES = { "I live in Tallinn": { predicate: "lives in", object: "Tallinn" } };
const extracts = pipelineScript({
  ...LIVES,
  "allergic to walnuts": { predicate: "is allergic to", object: "walnuts" },
});
const embeds = (texts, size = 2) => texts.map((text) => [...Array(size - 1).fill(1), /dog|puppy/.test(text) ? 1 : -9]);
const refuses = (status, message) => () => Response.json({ error: { message } }, { status });

/** Fails at once, for the tests that are about something else. */
const NO_DATABASE = { DATA_DIR: `${import.meta.filename}/data` };

/** A server that answers each request with the status and body that `answer` gives for its path, or never. */
async function serve(answer) {
  const server = createServer((request, response) => {
    const [status, body = "{}"] = answer(request.url) ?? [];
    if (status) response.writeHead(status).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** An address of ours at which nothing listens any more. */
async function closedPort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

async function emptyFolder() {
  const folder = await mkdtemp(join(tmpdir(), "soda-doctor-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

async function models(script = {}) {
  const server = await startModelServer({ reply: extracts, embed: embeds, ...script });
  onTestFinished(() => server.close());
  return { ...server.openaiEnv, MODEL: "openai:chat", EMBEDDING_MODEL: "openai:embed" };
}

async function inngest({ event = 200, api = 200, functions = "[{}]" } = {}) {
  const url = await serve((path) => (path.startsWith("/e/") ? [event] : [api, functions]));
  return { INNGEST_EVENT_KEY: "event-secret", INNGEST_SIGNING_KEY: "5eed", INNGEST_BASE_URL: url };
}

/** For each wrong set-up: its variables, the part that is blamed, and what is said. */
const WRONG = {
  "an invalid variable": [() => ({ MODEL_TIMEOUT_MS: "soon" }), "Settings", /MODEL_TIMEOUT_MS is not valid/],
  "a serverless host with no Postgres": [() => ({ VERCEL: "1" }), "Settings", /DATABASE_URL is not set/],
  "a key under another name": [() => ({ GEMINI_API_KEY: "secret" }), "Settings", /Name it GOOGLE_GENERATIVE_AI/],
  "a key with no MODEL": [() => ({ ANTHROPIC_API_KEY: "secret" }), "Settings", /Set MODEL=anthropic/],
  "a data folder that cannot be written": [() => ({}), "Database", /DATA_DIR .* cannot be written/],
  "a Postgres that is down": [
    async () => ({ DATABASE_URL: `postgres://soda:secret@${await closedPort()}/soda` }),
    "Database",
    /DATABASE_URL does not connect.*ECONNREFUSED/,
  ],
  "a MODEL with no key": [() => ({ MODEL: "anthropic:claude-haiku-4-5" }), "Language model", /set ANTHROPIC_API_KEY/],
  "a MODEL with no provider": [() => ({ MODEL: "gpt-5" }), "Language model", /MODEL must be google:<id>/],
  "a wrong key": [() => models({ reply: refuses(401, "Bad key") }), "Language model", /Check OPENAI_API_KEY/],
  "a retired model": [
    () => models({ reply: refuses(404, "It was shut down") }),
    "Language model",
    /retired.*shut down/,
  ],
  "no credit": [() => models({ reply: refuses(402, "Insufficient Balance") }), "Language model", /Add credit/],
  "a spent quota": [() => models({ reply: () => geminiRateLimit("9s", "PerDay") }), "Language model", /daily quota/],
  "a context that is too small": [
    () => models({ reply: refuses(400, "The maximum context length is 1024 tokens: 1600 input tokens.") }),
    "Language model",
    /give the server more context/,
  ],
  "a model server that is down": [
    async () => ({ MODEL: "openai:chat", OPENAI_BASE_URL: `http://${await closedPort()}/v1` }),
    "Language model",
    /ECONNREFUSED.*OPENAI_BASE_URL/,
  ],
  "an address that is a web page": [
    async () => ({ MODEL: "openai:chat", OPENAI_BASE_URL: await serve(() => [200, "<html>"]) }),
    "Language model",
    /could not be read. Check OPENAI_BASE_URL/,
  ],
  "a model that finds nothing": [
    () => models({ reply: pipelineScript() }),
    "Language model",
    /no fact.*stronger model/,
  ],
  "a model that finds half": [() => models({ reply: pipelineScript(LIVES) }), "Language model", /missed a fact/],
  "Claude as the embedder": [() => ({ EMBEDDING_MODEL: "anthropic:claude" }), "Embedding model", /has no embedder/],
  "an embedder that ignores the size": [
    async () => ({ ...(await models({ embed: (texts) => embeds(texts) })), EMBEDDING_MODEL: "openai:embed@512" }),
    "Embedding model",
    /2 dimensions, not 512/,
  ],
  "an embedder that gives one vector for all": [
    () => models({ embed: (texts) => texts.map(() => [1, 1]) }),
    "Embedding model",
    /names an embedding model/,
  ],
  "a wrong event key": [() => inngest({ event: 401 }), "Inngest", /Check INNGEST_EVENT_KEY/],
  "a wrong signing key": [() => inngest({ api: 401 }), "Inngest", /Check INNGEST_SIGNING_KEY/],
  "an app that was never synced": [() => inngest({ functions: "[]" }), "Inngest", /knows none of Soda's functions/],
  "Deployment Protection": [
    async () => ({ ...(await inngest()), INNGEST_SERVE_ORIGIN: await serve(() => [401]) }),
    "Inngest",
    /Deployment Protection/,
  ],
};

describe("names the cause of", () => {
  test.each(Object.keys(WRONG))("%s, and no secret", async (name) => {
    const [variables, part, cause] = WRONG[name];
    const checks = await runDoctor({ ...NO_DATABASE, EMBEDDING_MODEL: "none", ...(await variables()) }, 30_000);
    expect(checks.find((check) => check.part === part)).toMatchObject({
      status: expect.stringMatching(/problem|warning/),
      message: expect.stringMatching(cause),
    });
    expect(JSON.stringify(checks)).not.toMatch(/[:"-]secret|scripted-/);
  });

  test("a model that never answers", async () => {
    const env = { ...NO_DATABASE, ...(await models({ reply: () => new Promise(() => {}) })) };
    expect((await runDoctor(env, 50))[1].message).toMatch(/did not answer within 0.05 s.*--timeout/);
  });
});

test("checks the embedder that the database uses, and changes nothing", async () => {
  const database = { DATA_DIR: await emptyFolder() };
  await copyEmbeddedTemplate(join(database.DATA_DIR, "postgres"));
  const withDatabase = async (work) => {
    const { db, close } = await openDatabase(readConfig(database));
    return work(db).finally(close);
  };
  await withDatabase((db) => rememberEmbeddingModel(db, "openai:old", new Date()));
  const env = { ...database, ...(await models()), ...(await inngest()) };
  expect(await runDoctor({ ...env, EMBEDDING_MODEL: "" }, 30_000)).toMatchObject([
    { status: "ok", message: expect.stringMatching(/Postgres \d+.*pgvector \d/) },
    { status: "ok", message: expect.stringContaining("user lives in Tallinn; user is allergic to walnuts") },
    { status: "ok", message: expect.stringContaining("openai:old") },
    { status: "ok" },
  ]);
  expect((await runDoctor(env, 30_000))[2].message).toContain("openai:embed");
  const [whileServing] = await withDatabase(() => runDoctor(env, 30_000));
  expect(whileServing).toMatchObject({ status: "warning", message: expect.stringContaining("overview page") });
  expect(await withDatabase(rememberedEmbeddingModel)).toBe("openai:old");
});

test("makes no database before the first start", async () => {
  const DATA_DIR = join(await emptyFolder(), "data");
  expect((await runDoctor({ DATA_DIR, EMBEDDING_MODEL: "none" }, 30_000))[0].status).toBe("ok");
  expect(existsSync(join(DATA_DIR, "postgres"))).toBe(false);
});

test("the command prints each part, and fails if one has a problem", async () => {
  const soda = runSoda(["doctor", "--timeout", "30"], tmpdir(), { ...NO_DATABASE, ...(await models()) });
  expect(await soda.exited).toBe(1);
  expect(soda.output()).toMatch(/^PROBLEM +Database\n +DATA_DIR.*\nok +Language model\n.*1 problem needs a fix\.\n$/s);
});

test("an operator gets the same checks from a running server, which stores nothing of the sample", async () => {
  const { services, projectId, api } = await newApp({ model: scriptedModel(extracts) });
  const { token } = await signInOperator(services);
  const { checks } = await appRouter.createCaller({ services, token, chosenProject: projectId }).admin.checkServer();
  expect(checks.map(({ status }) => status)).toEqual(["ok", "ok", "warning"]);
  expect((await api.listDatasets({})).datasets).toEqual([]);
});
