import { beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { MemorySoda } from "@/client";
import { request } from "@/testing/request";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { signInOperator } from "@/testing/test-operator";
import { refusalIn } from "./errors";
import { serveFetch } from "./http/fetch-bridge";
import { procedures } from "./procedure-list";
import { unknownFields } from "./unknown-fields";

const newApp = setUpTestApp();

let app;
let asOperator;
beforeAll(async () => {
  app = await newApp();
  asOperator = { token: (await signInOperator(app.services)).token, headers: { "x-soda-project": app.projectId } };
});

/** For each object in a JSON Schema but a message, an input with one unknown field there, and the path to that. */
function misspelt(schema) {
  const within = (key, inner, wrap) =>
    misspelt(inner).map(({ path, input }) => ({ path: [key, ...path], input: wrap(input) }));
  const fields = Object.entries(schema.properties ?? {});
  const isMessage = schema.properties?.role && schema.properties.content;
  return [
    ...(schema.properties && !isMessage ? [{ path: ["as_of"], input: { as_of: "2020" } }] : []),
    ...fields.flatMap(([name, field]) => within(name, field, (input) => ({ [name]: input }))),
    ...(schema.items ? within(0, schema.items, (input) => [input]) : []),
    ...(schema.anyOf?.some(({ type }) => type === "null") ? schema.anyOf.flatMap(misspelt) : []),
  ];
}

test.each(procedures)("$name names a parameter that it does not know, through every door", async (procedure) => {
  const url = await serveApi(app.services);
  const { name, rest } = procedure;
  const restLine = rest && `${rest.method} ${rest.path.replace(/\{\w+\}/g, crypto.randomUUID())}`;
  async function expectRefusal(line, body, path) {
    const { status, json } = await request(url, line, { ...asOperator, body });
    const { error } = [json].flat()[0];
    expect([status, error.message ?? error], line).toEqual([400, expect.stringContaining(`${path.join(".")} is not`)]);
  }
  const cases = misspelt(procedure.inputSchema());
  expect(cases).not.toEqual([]);
  for (const { path, input } of cases) {
    await expectRefusal(`POST /api/trpc/${name}`, input, path);
    await expectRefusal(`POST /api/trpc/${name}?batch=1`, { 0: input }, path);
    if (rest && rest.method !== "GET") await expectRefusal(restLine, input, path);
  }
  await expectRefusal(`POST /api/trpc/${name}?as_of=2020`, {}, ["as_of"]);
  if (rest) await expectRefusal(`${restLine}?as_of=2020`, undefined, ["as_of"]);
});

test("a deletion with a filter that Soda does not know, or that names two datasets, deletes nothing", async () => {
  const url = await serveApi(app.services);
  await app.api.addFacts({ dataset: "g", facts: [{ predicate: "likes", object: "figs" }] });
  const forget = (query, body) =>
    request(url, `DELETE /v1/memory/recall/datasets/g${query}`, { token: app.apiKey, body });
  const refusals = [
    await forget("?scope=a"),
    await forget("", '{"__proto__":{}}'),
    await forget("?dataset=h"),
    await forget("", { dataset: "h" }),
  ];
  expect(refusals.map(({ status }) => status)).toEqual([400, 400, 400, 400]);
  expect((await app.api.listFacts({ dataset: "g" })).total).toBe(1);
  expect((await forget("", { dataset: "g" })).status).toBe(200);
});

test("a message keeps its dialect's fields, metadata is free, and prepareAndRecall takes the options of both", async () => {
  const memory = new MemorySoda({ baseUrl: await serveApi(app.services), apiKey: app.apiKey });
  const { threadId } = await memory.createThread({ dataset: "ada", metadata: { any: { thing: 1 } } });
  const message = { role: "user", content: "Hello.", providerOptions: { openai: { detail: "low" } } };
  await memory.addMessage(threadId, message);
  const options = { messageLimit: 5, modelContextWindow: 8000, query: "hello", maxTokens: 100 };
  const { prepared } = await memory.prepareAndRecall(threadId, { ...options, reservedTokens: 50 });
  expect(prepared.messages).toEqual([message]);
  expect(prepared.budget).toBe((await memory.prepareAndRecall(threadId, options)).prepared.budget - 50);
  await expect(memory.prepareAndRecall(threadId, { as_of: "2020" })).rejects.toThrow("as_of");
});

test("looks inside the option of a union that fits, and inside a record's values", () => {
  const range = z.union([z.string(), z.object({ lt: z.number().optional(), gt: z.number().optional() })]);
  const found = unknownFields(z.object({ where: z.record(z.string(), range) }), { where: { a: "x", b: { less: 5 } } });
  expect(found.map(({ path }) => path)).toEqual([["where", "b", "less"]]);
});

test("what a host adds to the query string never reaches a procedure", async () => {
  const echo = async ({ query }) => ({ status: 200, headers: {}, body: query });
  const reply = await serveFetch(echo, new Request("http://localhost/health?x-vercel-protection-bypass=s&limit=5"));
  expect(await reply.text()).toBe("limit=5");
});

test("a field that is left out is called missing", async () => {
  await expect(
    app.api.addFacts({ dataset: "ada", facts: [{ object: "bees" }] }).catch(refusalIn),
  ).resolves.toMatchObject({
    message: "facts.0.predicate is missing. Give a string.",
    details: { issues: [{ path: ["facts", 0, "predicate"], message: "Required. Give a string." }] },
  });
});
