import { request as nodeRequest } from "node:http";
import { sql } from "drizzle-orm";
import fc from "fast-check";
import { pino } from "pino";
import { describe, expect, test } from "vitest";
import { limits } from "@/contract/limits";
import { openPostgres } from "@/db/postgres";
import { listen } from "@/server/listen";
import { request } from "@/testing/request";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { createApiHandler, isApiPath } from "./handler";
import { serveFetch } from "./http/fetch-bridge";
import { parseJson } from "./http/read-body";
import { procedures } from "./procedure-list";

const newApp = setUpTestApp();

async function serve(options = {}) {
  const app = await newApp();
  const url = await serveApi(app.services, options);
  const send = (line: string, body?: unknown, headers = {}) => request(url, line, { token: app.apiKey, body, headers });
  return { ...app, url, send };
}

const messagesOf = (threadId: string) => `/v1/memory/working/threads/${threadId}/messages`;
const nested = (depth: number) => `{"metadata":${'{"a":'.repeat(depth - 1)}1${"}".repeat(depth)}`;

describe("REST", () => {
  test("takes a POST with an empty body, and answers 201", async () => {
    const { send, projectId } = await serve();
    expect(await send("POST /v1/threads")).toMatchObject({ status: 201, json: { projectId } });
  });

  test("reads JSON after a byte order mark, whatever the content type says", async () => {
    const { send } = await serve();
    const created = await send("POST /v1/threads", '\ufeff{"dataset":"café"}', { "content-type": "text/plain" });
    expect(created.json.dataset).toBe("café");
  });

  test("gives a query string's fields the types that the procedure takes", async () => {
    const { send, api } = await serve();
    const { threadId } = await api.createThread({});
    await api.addMessages({ threadId, messages: ["a", "b", "c"].map((content) => ({ role: "user", content })) });
    const page = await send(`GET ${messagesOf(threadId)}?limit=2&order=desc`);
    expect(page.json).toMatchObject({ messages: [{ content: "c" }, { content: "b" }], total: 3, hasMore: true });
  });

  test.each(["0", "101", "1.5", "ten", "", "0x10", "1&limit=2"])("refuses limit=%s by name", async (limit) => {
    const { send, api } = await serve();
    const { threadId } = await api.createThread({});
    const { status, json } = await send(`GET ${messagesOf(threadId)}?limit=${limit}`);
    expect({ status, path: json.issues[0].path }).toEqual({ status: 400, path: ["limit"] });
  });

  test("reads false as false", async () => {
    const { send, api } = await serve();
    const drives = (object: string) => ({ predicate: "drives", object, exclusive: true });
    await api.addFacts({ dataset: "u", facts: [drives("Civic")] });
    await api.addFacts({ dataset: "u", facts: [drives("Model 3")] });
    const total = async (on: string) =>
      (await send(`GET /v1/memory/semantic/datasets/u/facts?includeInvalidated=${on}`)).json.total;
    expect([await total("false"), await total("true")]).toEqual([1, 2]);
  });

  test.each(["a/b", "50%", "a%2Fb", "née ?#+&", "用户", "007", "search"])(
    "finds the dataset %s in a path",
    async (dataset) => {
      const { send, api } = await serve();
      await api.addFacts({ dataset, facts: [{ predicate: "likes", object: "figs" }] });
      expect((await send(`GET /v1/memory/semantic/datasets/${encodeURIComponent(dataset)}/facts`)).json.total).toBe(1);
    },
  );

  test("lets the path outrank the body", async () => {
    const { send, api } = await serve();
    const [named, other] = [await api.createThread({}), await api.createThread({})];
    const added = await send(`POST ${messagesOf(named.threadId)}`, {
      threadId: other.threadId,
      role: "user",
      content: "hi",
    });
    expect(added.json.threadId).toBe(named.threadId);
  });

  test("streams JSON Lines, and still refuses with a status", async () => {
    const { send, api } = await serve();
    const { threadId } = await api.createThread({});
    await api.addMessages({ threadId, messages: ["one\ntwo", "three"].map((content) => ({ role: "user", content })) });
    const { text } = await send(`GET /v1/memory/working/threads/${threadId}/export`);
    expect(
      text
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line).content),
    ).toEqual(["one\ntwo", "three"]);
    expect((await send(`GET /v1/memory/working/threads/${crypto.randomUUID()}/export`)).status).toBe(404);
  });

  test("answers 404 for an unknown path, and 405 with the methods for a known one", async () => {
    const { send } = await serve();
    expect(await send("GET /v1/nothing")).toMatchObject({ status: 404, json: { code: "not_found" } });
    const wrong = await send(`DELETE /v1/threads`);
    expect(wrong).toMatchObject({ status: 405, json: { code: "method_not_allowed" } });
    expect(wrong.headers.get("allow")).toContain("POST");
  });

  test.each([
    ["POST /v1/threads", "[1]", /JSON object/],
    ["POST /v1/threads", Uint8Array.of(0x22, 0xff, 0x22), /UTF-8/],
    ["GET /v1/memory/semantic/datasets/50%/facts", undefined, /URL-encoded/],
    ["GET /v1/memory/semantic/datasets/a%00b/facts", undefined, /NUL/],
    ["GET /v1/threads/7", undefined, /threadId.*UUID/],
  ])("says what is wrong with %s %s", async (line, body, cause) => {
    const { status, json } = await (await serve()).send(line, body);
    expect({ status, error: json.error }).toEqual({ status: 400, error: expect.stringMatching(cause) });
  });

  test("has every route under a path that the server hands to the API, once", () => {
    const routes = procedures.flatMap(({ rest }) => rest ?? []);
    expect(routes.filter(({ path }) => !isApiPath(path))).toEqual([]);
    expect(new Set(routes.map(({ method, path }) => `${method} ${path}`)).size).toBe(routes.length);
  });
});

describe.each([
  { transport: "REST", line: "POST /v1/threads", errorIn: (json: object) => json },
  {
    transport: "tRPC",
    line: "POST /api/trpc/createThread",
    errorIn: (json: { error: { data: object } }) => json.error.data,
  },
])("$transport", ({ line, errorIn }) => {
  test("refuses with a sentence, a code, the issues and the request's id", async () => {
    const { status, json, headers } = await (await serve()).send(line, { autoCompactThreshold: 1 });
    expect(status).toBe(400);
    expect(errorIn(json)).toMatchObject({
      error: expect.stringMatching(/^autoCompactThreshold is not valid\. .*2\.$/),
      code: "invalid",
      issues: [{ path: ["autoCompactThreshold"], message: expect.any(String) }],
      requestId: headers.get("x-request-id"),
    });
  });

  test("refuses broken JSON without repeating it", async () => {
    const { status, text } = await (await serve()).send(line, '{"dataset": secret}');
    expect({ status, text }).toEqual({ status: 400, text: expect.stringContaining("not valid JSON") });
    expect(text).not.toContain("secret");
  });

  test("takes JSON 64 deep, and no deeper", async () => {
    const { send } = await serve();
    expect((await send(line, nested(64))).status).toBeLessThan(300);
    for (const depth of [65, 500_000])
      expect(await send(line, nested(depth))).toMatchObject({
        status: 400,
        text: expect.stringContaining("64 levels"),
      });
  });

  test("takes 4 MB, and no more", async () => {
    const { send } = await serve();
    expect((await send(line, "{}".padEnd(limits.requestBytes))).status).toBeLessThan(300);
    const { status, json } = await send(line, "{}".padEnd(limits.requestBytes + 1));
    expect({ status, ...errorIn(json) }).toMatchObject({ status: 413, code: "too_large" });
  });

  test("refuses a body of no stated length as soon as it passes the limit", async () => {
    const { url } = await serve();
    const status = await new Promise((resolve) => {
      const sending = nodeRequest(`${url}${line.split(" ")[1]}`, { method: "POST" }, (reply) =>
        resolve(reply.statusCode),
      );
      sending.on("error", () => {}).write(Buffer.alloc(limits.requestBytes + 1, " "));
    });
    expect(status).toBe(413);
  });

  test("keeps users' text out of the reply and the log when a query fails", async () => {
    const { services, apiKey } = await newApp();
    let logged = "";
    const url = await serveApi({ ...services, log: pino({}, { write: (entry) => (logged += entry) }) });
    await services.db.execute(sql`alter table datasets add constraint broken check (name <> 'a private name')`);
    const { status, json, text } = await request(url, line, { token: apiKey, body: { dataset: "a private name" } });
    await services.db.execute(sql`alter table datasets drop constraint broken`);
    expect({ status, ...errorIn(json) }).toMatchObject({ status: 500, code: "internal" });
    expect(JSON.parse(logged.split("\n")[0])).toMatchObject({
      requestId: errorIn(json).requestId,
      error: expect.stringContaining("23514"),
    });
    expect(text + logged).not.toMatch(/private|insert into|ms_/);
  });

  test("answers 503 while the database is away, as /health does", async () => {
    const { services, apiKey } = await newApp();
    const vacated = await listen({ HOST: "localhost", PORT: 0 });
    await vacated.drain();
    const away = await openPostgres(`postgres://soda@127.0.0.1:${vacated.port}/soda`);
    const url = await serveApi({ ...services, db: away.db });
    const { status, json } = await request(url, line, { token: apiKey, body: {} });
    expect({ status, ...errorIn(json) }).toMatchObject({ status: 503, code: "unavailable" });
    expect((await request(url, "GET /health")).status).toBe(503);
    await away.close();
  });
});

describe("the API", () => {
  test("is healthy to anyone", async () => {
    const { url } = await serve();
    expect((await request(url, "GET /health")).json).toEqual({ status: "ok", services: { postgres: "ok" } });
  });

  test("answers each call of a tRPC batch for itself", async () => {
    const { json } = await (await serve()).send("POST /api/trpc/health,getThread,nothing?batch=1", {
      1: { threadId: "7" },
    });
    expect(json).toMatchObject([
      { result: { data: { status: "ok" } } },
      { error: { data: { code: "invalid" } } },
      { error: { data: { code: "not_found" } } },
    ]);
  });

  test("runs no mutation for a GET", async () => {
    expect((await (await serve()).send("GET /api/trpc/createThread?input=%7B%7D")).status).toBe(405);
  });

  test("lets only the listed origins read it, and none with cookies", async () => {
    const { send } = await serve({ corsOrigins: ["https://app.example"] });
    const allowed = await send("OPTIONS /v1/threads", undefined, { origin: "https://app.example" });
    expect(allowed.status).toBe(204);
    expect(allowed.headers.get("access-control-allow-origin")).toBe("https://app.example");
    expect(allowed.headers.get("access-control-allow-headers")).toContain("authorization");
    expect(allowed.headers.get("access-control-allow-credentials")).toBeNull();
    const other = await send("GET /health", undefined, { origin: "https://app.example.evil" });
    expect(other.headers.get("access-control-allow-origin")).toBeNull();
  });

  test.each(["GET", "POST", "PUT"])("keeps %s /api/inngest closed without Inngest's keys", async (method) => {
    expect((await (await serve()).send(`${method} /api/inngest`)).status).toBe(404);
  });

  test("hands Inngest's requests over whole", async () => {
    const inngest = async (sent: Request) =>
      Response.json([sent.url, sent.headers.get("x-inngest-signature"), await sent.text()], { status: 206 });
    const { send, url } = await serve({ inngest });
    expect(await send("POST /api/inngest?fnId=a", '{ "a": 1 }', { "x-inngest-signature": "s" })).toMatchObject({
      status: 206,
      json: [`${url}/api/inngest?fnId=a`, "s", '{ "a": 1 }'],
    });
  });

  test("serves a Next.js route's fetch requests alike", async () => {
    const { services, apiKey, api } = await newApp();
    const handle = createApiHandler({ services, authSecret: "", corsOrigins: [], inngest: null });
    const send = (path: string, init = {}) =>
      serveFetch(
        handle,
        new Request(`http://localhost${path}`, { headers: { authorization: `Bearer ${apiKey}` }, ...init }),
      );
    const { threadId } = await api.createThread({});
    expect((await send(messagesOf(threadId), { method: "POST", body: '{"role":"user","content":"é"}' })).status).toBe(
      201,
    );
    expect(await (await send(`/v1/memory/working/threads/${threadId}/export`)).json()).toMatchObject({ content: "é" });
    expect((await send("/v1/threads", { method: "POST", body: " ".repeat(limits.requestBytes + 1) })).status).toBe(413);
  });

  test("counts only real nesting as depth, whatever the strings hold", () => {
    const tricky = fc.string({ unit: fc.constantFrom("[", "{", "]", '"', "\\"), maxLength: 200, size: "max" });
    fc.assert(
      fc.property(tricky, fc.integer({ min: 60, max: 68 }), (text, depth) => {
        const parse = () => parseJson(`${`[${JSON.stringify(text)},`.repeat(depth)}0${"]".repeat(depth)}`);
        if (depth > limits.jsonDepth) expect(parse).toThrow(/levels/);
        else expect(parse()[0]).toBe(text);
      }),
      { seed: 1 },
    );
  });
});
