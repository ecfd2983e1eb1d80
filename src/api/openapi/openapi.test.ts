import { expect, test } from "vitest";
import { z } from "zod";
import { request } from "@/testing/request";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { procedures } from "../procedure-list";
import { openApiDocument } from "./document";
import { html } from "./reference/html";

const newApp = setUpTestApp();
const document = openApiDocument();
const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.values(methods).map((operation) => ({ ...operation, path })),
);
const named = (name) => operations.find(({ operationId }) => operationId === name);

test("every REST route is in the document once, with each part of its path as a required parameter", () => {
  const routed = procedures.filter(({ rest }) => rest).map(({ name }) => name);
  expect(operations.map(({ operationId }) => operationId).sort()).toEqual(routed.sort());
  for (const { path, parameters, summary } of operations) {
    const inPath = parameters.filter((parameter) => parameter.in === "path" && parameter.required);
    expect(inPath.map(({ name }) => `{${name}}`).sort()).toEqual((path.match(/{\w+}/g) ?? []).sort());
    expect(summary).toBeTruthy();
  }
});

test("every reference leads somewhere, and every named shape is used", () => {
  const references = new Set(JSON.stringify(document).match(/(?<="#\/components\/)[\w/]+/g));
  const { schemas, responses } = document.components;
  const targets = [
    ...Object.keys(schemas).map((name) => `schemas/${name}`),
    ...Object.keys(responses).map((name) => `responses/${name}`),
  ];
  expect([...references].sort()).toEqual(targets.sort());
});

test("a field is in the path, the query or the body, as the server reads it", () => {
  expect(named("listMessages").parameters).toContainEqual(
    expect.objectContaining({ name: "limit", in: "query", required: false }),
  );
  const body = named("addFacts").requestBody.content["application/json"].schema;
  expect([Object.keys(body.properties), body.required]).toEqual([["facts"], ["facts"]]);
  expect(named("createThread").requestBody.required).toBe(false);
  expect(Object.keys(named("exportThread").responses[200].content)).toEqual(["application/x-ndjson"]);
});

test("each operation says which credential opens it", () => {
  const security = ["health", "recall", "admin.listProjects"].map((name) => named(name).security);
  expect(security).toEqual([[], [{ apiKey: [] }], [{ operator: [] }]]);
});

test("the document is served with no key, and a real refusal fits it", async () => {
  const { services, apiKey } = await newApp();
  const url = await serveApi(services);
  const { json } = await request(url, "GET /openapi.json");
  expect(json.openapi).toBe("3.1.0");
  const refusal = await request(url, "POST /v1/memory/recall", { token: apiKey, body: { limit: 0 } });
  expect(z.fromJSONSchema(json.components.schemas.Error).parse(refusal.json).issues).toHaveLength(2);
  expect((await request(url, "POST /openapi.json")).status).toBe(405);
});

test("the longest query string that the document allows is served", async () => {
  const { services, apiKey: token } = await newApp();
  const tags = new URLSearchParams(Array.from({ length: 100 }, () => ["tags", "語".repeat(256)]));
  expect((await request(await serveApi(services), `GET /v1/threads?${tags}`, { token })).status).toBe(200);
});

test("each line of a stream has the shape that its procedure declares", async () => {
  const { api } = await newApp();
  const { threadId } = await api.turn({ dataset: "ada", messages: [{ role: "user", content: "I keep bees." }] });
  for (const { name, streams, inputSchema } of procedures.filter((procedure) => procedure.streams)) {
    const lines = [];
    const input = "dataset" in inputSchema().properties ? { dataset: "ada" } : { threadId };
    for await (const line of await api[name](input)) lines.push(streams.parse(line));
    expect(lines.length).toBeGreaterThan(0);
  }
});

test("the reference page shows every operation, and needs nothing from anywhere else", async () => {
  const { text } = await request(await serveApi((await newApp()).services), "GET /reference");
  for (const { operationId } of operations) expect(text).toContain(`<section id="${operationId}">`);
  for (const [, target] of text.matchAll(/href="#([^"]+)"/g)) expect(text).toContain(`id="${target}"`);
  expect(text).not.toMatch(/<script|src=|href="(https?:)?\/\//);
});

test("text in the page stays text", () => {
  expect(html`<p>${'<b a="1">&'}</p>`.markup).toBe("<p>&#60;b a=&#34;1&#34;&#62;&#38;</p>");
});
