import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { eq } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { apiKeys } from "@/db/schema/projects";
import { createApiKey } from "@/projects/api-keys";
import { request } from "@/testing/request";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { authorizeTransport } from "../authorize";
import { appRouter } from "../router";

const newApp = setUpTestApp();

async function connect(app, { query = "", key = {}, options = {} } = {}) {
  const made = await createApiKey(app.services.db, { projectId: app.projectId, name: "MCP", ...key }, new Date(0));
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${made.key}` } };
  const url = new URL(`${await serveApi(app.services)}/mcp${query}`);
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  onTestFinished(() => client.close());
  async function call(name, input) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return isError ? { error: content[0].text } : JSON.parse(content[0].text);
  }
  return { client, call, tools: (await client.listTools()).tools };
}

const livesIn = (object) => ({ facts: [{ predicate: "lives in", object, exclusive: true }] });

test.each([
  ["legacy", {}],
  ["modern", { versionNegotiation: { mode: "auto" } }],
])("the official client remembers, recalls and forgets, in the %s protocol", async (era, options) => {
  const { client, call } = await connect(await newApp(), { query: "?dataset=ada", options });
  expect(client.getProtocolEra()).toBe(era);
  await call("remember", livesIn("Ghent"));
  expect((await call("remember", livesIn("Tartu"))).superseded).toMatchObject([{ text: "user lives in Ghent" }]);

  const { context, facts } = await call("recall", { query: "Where do I live?" });
  expect(context).toContain("user lives in Tartu");
  expect(await call("forget", { factIds: [facts[0].factId] })).toEqual({ deletedFacts: 1, deletedMessages: 0 });
  expect((await call("recall", { query: "Where do I live?" })).context).toBe("");
});

const YAML = '# Deploy\r\nsteps:\n  - run: "npm ci"   \n\t# tab\n\n  - script: |\n      echo \\n "é 花 🐝"\n\n';

test("a note that holds YAML is saved, found, updated and deleted, and comes back byte for byte", async () => {
  const { call } = await connect(await newApp(), { query: "?dataset=ada" });
  const key = "ci/deploy.yaml";
  const { noteId } = await call("save_note", { key, text: YAML, title: "Deploy steps", tags: "2024" });
  const found = await call("recall", { query: "What are the deploy steps?" });
  expect(found.context).toContain('run: "npm ci"');
  expect(found.notes).toEqual([{ key, title: "Deploy steps" }]);
  expect(await call("read_note", { key })).toMatchObject({ text: YAML, version: 1, tags: ["2024"] });

  const text = YAML.replace("npm ci", "pnpm install");
  expect(await call("save_note", { key: noteId, text, ifVersion: 1 })).toMatchObject({ key, version: 2 });
  expect((await call("save_note", { key, text: "Stale.", ifVersion: 1 })).error).toContain("is at version 2");
  expect((await call("read_note", { key: noteId })).text).toBe(text);
  expect((await call("recall", { query: "deploy steps" })).context).not.toContain("npm ci");

  await call("save_note", { key, text: "", pinned: true });
  expect((await call("recall", { query: "Name a bird." })).context).toContain("pnpm install");
  expect(await call("list_notes", { prefix: "ci/" })).toMatchObject({ notes: [{ key, pinned: true }], total: 1 });
  expect((await call("forget", { notes: [key, noteId] })).deletedNotes).toBe(1);
  expect((await call("read_note", { key })).error).toContain("There is no note");
  expect((await call("recall", { query: "deploy steps" })).context).toBe("");
});

test("a long note is read in parts that join up", async () => {
  const { call } = await connect(await newApp(), { query: "?dataset=ada" });
  const text = `a${"🐝 bee\n".repeat(9000)}`;
  const { key } = await call("save_note", { text });
  const first = await call("read_note", { key });
  const second = await call("read_note", { key, offset: first.nextOffset });
  expect([first.text + second.text === text, second.nextOffset]).toEqual([true, undefined]);
});

test("recall gives each result's words once, and labels that tell the ids apart", async () => {
  const app = await newApp();
  const said = ["On the first weekend of May I kayak on the lake.", "On the first weekend of June I kayak at sea."];
  for (const content of said) await app.api.turn({ dataset: "ada", messages: [{ role: "user", content }] });
  const { call } = await connect(app, { query: "?dataset=ada" });
  await call("remember", { facts: [{ predicate: "owns", object: "a red kayak" }] });
  await call("save_note", { text: "Rinse the kayak after salt water." });
  const result = await call("recall", {});
  for (const words of ["user owns a red kayak", "after salt water"])
    expect(JSON.stringify(result).split(words), words).toHaveLength(2);
  expect(result.facts).toMatchObject([{ label: "a red kayak" }]);
  expect(new Set(result.quotes.map(({ label }) => label)).size).toBe(2);
});

test.each([{ query: "?dataset=ada&shared=handbook,other" }, { key: { dataset: "ada", shared: ["handbook"] } }])(
  "%j reads a shared dataset, and no other, and writes to none",
  async (binding) => {
    const app = await newApp();
    const note = { key: "refunds.md", text: "Refunds take 14 days." };
    for (const dataset of ["handbook", "bob"]) await app.api.putNote({ dataset, ...note });
    const { call } = await connect(app, binding);
    const { notes } = await call("recall", { query: "How long do refunds take?" });
    expect(notes).toEqual([{ key: note.key, from: "handbook" }]);
    expect(await call("read_note", notes[0])).toMatchObject(note);
    expect((await call("list_notes", { from: "bob" })).error).toContain("not a shared dataset");
    expect((await call("forget", { notes: [note.key] })).deletedNotes).toBe(0);
    await call("save_note", { key: note.key, text: "Never." });
    expect(await app.api.getNote({ dataset: "handbook", key: note.key })).toMatchObject(note);
  },
);

test("tools in one scope cannot read, replace or erase a note of another", async () => {
  const app = await newApp();
  const [web, api] = [
    await connect(app, { query: "?dataset=ada&scope=web" }),
    await connect(app, { query: "?dataset=ada&scope=api" }),
  ];
  for (const text of ["Use npm.", "Use pnpm."]) await web.call("save_note", { key: "lessons", text });
  expect((await api.call("list_notes", {})).total).toBe(0);
  expect((await api.call("read_note", { key: "lessons" })).error).toContain("no note");
  expect((await api.call("save_note", { key: "lessons", text: "Use uv." })).error).toContain("another scope");
  expect((await api.call("forget", { notes: ["lessons"] })).deletedNotes).toBe(0);
  expect((await web.call("read_note", { key: "lessons" })).text).toBe("Use pnpm.");
});

test("names an argument that it does not know, at any depth, and does nothing", async () => {
  const { call, tools } = await connect(await newApp(), { query: "?dataset=ada" });
  for (const { name } of tools) expect((await call(name, { as_of: "2020" })).error, name).toContain("as_of");
  expect((await call("remember", { ...livesIn("Ghent"), dataset: "ben" })).error).toContain("dataset");
  expect((await call("remember", { facts: [{ ...livesIn("Ghent").facts[0], until: "2020" }] })).error).toContain(
    "until",
  );
  expect((await call("recall", { query: "Where do I live?" })).context).toBe("");
});

test("takes a blank for an argument that is left out, and a list or a boolean as JSON text", async () => {
  const { call } = await connect(await newApp(), { query: "?dataset=ada" });
  const fact = { subject: "", predicate: "is aged", object: "41", exclusive: "true", validAt: "", validUntil: null };
  await call("remember", { facts: JSON.stringify([fact]) });
  const { remembered, superseded } = await call("remember", { facts: { ...fact, object: "42" } });
  expect(superseded).toMatchObject([{ text: "user is aged 41" }]);
  expect((await call("recall", { query: null, validAt: "" })).context).toContain("42");
  const forgotten = await call("forget", { factIds: JSON.stringify([remembered[0].factId]), quotes: "" });
  expect(forgotten).toEqual({ deletedFacts: 1, deletedMessages: 0 });
  expect((await call("remember", { facts: "" })).error).toMatch(/facts/);
});

test("what is only a quote so far can be forgotten too, but not from another dataset", async () => {
  const app = await newApp();
  await app.api.turn({ dataset: "ada", messages: [{ role: "user", content: "I smoke cigars." }] });
  const [ada, bob] = [await connect(app, { query: "?dataset=ada" }), await connect(app, { query: "?dataset=bob" })];
  const { quotes } = await ada.call("recall", { query: "cigars" });
  expect((await bob.call("forget", { quotes })).deletedMessages).toBe(0);
  expect((await ada.call("forget", { quotes: [...quotes, ...quotes] })).deletedMessages).toBe(1);
  expect((await ada.call("recall", { query: "cigars" })).context).toBe("");
});

test("a read-only key is shown no tool that writes, and cannot call one", async () => {
  const app = await newApp();
  const { tools, call } = await connect(app, { query: "?dataset=ada", key: { readOnly: true } });
  expect(tools).toMatchObject(
    ["recall", "read_note", "list_notes"].map((name) => ({ name, annotations: { readOnlyHint: true } })),
  );
  await expect(call("remember", livesIn("Ghent"))).rejects.toThrow(/not found/);
  expect((await app.api.listFacts({ dataset: "ada" })).total).toBe(0);
});

test.each([{ query: "?dataset=ada" }, { key: { dataset: "ada" } }])("%j binds the dataset", async (binding) => {
  const app = await newApp();
  const { tools, call } = await connect(app, binding);
  expect(tools.filter(({ inputSchema }) => "dataset" in inputSchema.properties)).toEqual([]);
  expect((await call("remember", { ...livesIn("Ghent"), dataset: "bob" })).error).toContain("dataset");
  await call("remember", livesIn("Ghent"));
  expect((await app.api.listDatasets({})).datasets).toMatchObject([{ dataset: "ada", factCount: 1 }]);
});

test("no model is given every dataset unless the address asks for that", async () => {
  const app = await newApp();
  await expect(connect(app)).rejects.toThrow(/\?dataset=NAME.*\?datasets=all/);
  await expect(connect(app, { query: "?datasets=ada" })).rejects.toThrow(/datasets/);
  const { tools } = await connect(app, { query: "?datasets=all", key: { dataset: "ada" } });
  expect(tools.filter(({ inputSchema }) => "dataset" in inputSchema.properties)).toEqual([]);
});

test("with ?datasets=all, each tool asks for one", async () => {
  const { tools, call } = await connect(await newApp(), { query: "?datasets=all" });
  expect(tools.map(({ inputSchema }) => inputSchema.required.includes("dataset"))).toEqual(Array(6).fill(true));
  await call("remember", { ...livesIn("Ghent"), dataset: "bob" });
  expect((await call("recall", { dataset: "bob" })).context).toContain("Ghent");
  expect((await call("recall", { dataset: "ada", shared: ["bob"], query: "Ghent" })).context).toContain("Ghent");
});

test("a refusal reaches the model as a sentence that it can act on", async () => {
  const { call } = await connect(await newApp(), { query: "?dataset=ada" });
  expect((await call("recall", { validAt: "last May" })).error).toMatch(/^validAt is not valid. Must be a date/);
});

test("no key, a misspelt address and an oversized body are refused", async () => {
  const { services, apiKey: token } = await newApp();
  const url = await serveApi(services);
  const body = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  const replies = [
    await request(url, "POST /mcp", { body }),
    await request(url, "POST /mcp?datset=ada", { token, body }),
    await request(url, "POST /mcp", { token, body: " ".repeat(5_000_000) }),
    await request(url, "GET /mcp?dataset=ada", { token }),
  ];
  expect(replies.map(({ status }) => status)).toEqual([401, 400, 413, 405]);
});

test("a recall counts once against the key's limit", async () => {
  const { call } = await connect(await newApp({ settings: { quotas: { callsPerMinute: 2 } } }), {
    query: "?dataset=ada",
  });
  for (const query of ["one", "two"]) expect(await call("recall", { query })).toMatchObject({ context: "" });
  await expect(call("recall", { query: "three" })).rejects.toThrow("2 calls for this minute");
});

test("a request with no body is told so", async () => {
  const { services, apiKey: token } = await newApp();
  const headers = { authorization: `Bearer ${token}`, accept: "application/json, text/event-stream" };
  const reply = await fetch(`${await serveApi(services)}/mcp?dataset=ada`, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
  });
  expect([reply.status, (await reply.json()).error.code]).toEqual([400, -32700]);
});

test("a key's check serves one call, so a key that is revoked meanwhile stops the next", async () => {
  const app = await newApp();
  const made = await createApiKey(app.services.db, { projectId: app.projectId, name: "MCP" }, new Date(0));
  const ctx = { services: app.services, token: made.key };
  await authorizeTransport(ctx, { dataset: "ada" });
  await app.services.db
    .update(apiKeys)
    .set({ revokedAt: new Date(0) })
    .where(eq(apiKeys.projectId, app.projectId));
  const caller = appRouter.createCaller(ctx);
  await expect(caller.recall({ dataset: "ada" })).resolves.toMatchObject({ context: "" });
  await expect(caller.recall({ dataset: "ada" })).rejects.toThrow("revoked");
});
