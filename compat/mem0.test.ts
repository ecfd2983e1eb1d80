import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MemoryClient, MemoryNotFoundError } from "mem0ai";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { launchServer } from "@/testing/launch-server";
import { REPOSITORY } from "@/testing/repository";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { runSample, samplesOf } from "./guides";

const newApp = setUpTestApp();

describe.each(["soda start", "next start"])("under %s, with no model", (command) => {
  let server;
  let client;
  let env;

  beforeAll(async () => {
    const isNext = command === "next start";
    vi.stubEnv("TEST_NEXT_START", isNext ? "1" : "");
    server = await launchServer({ dashboard: true });
    expect(server.output().includes("Next.js")).toBe(isNext);
    client = new MemoryClient({ apiKey: server.apiKey, host: server.url });
    env = { MEMORY_SODA_BASE_URL: server.url, MEMORY_SODA_API_KEY: server.apiKey };
  });
  afterAll(() => server?.stop());
  beforeEach(async () => {
    if ((await client.users()).count > 0) await client.deleteUsers();
  });

  test.each(["python", "ts"])("the guide's first %s sample finds what it added", async (language) => {
    const [code] = samplesOf("mem0.md", language);
    expect(await runSample(language, code, { env })).toBe("I am a vegan, and sesame gives me a rash.\n");
  });

  test("Python's client runs its quickstart, and each method for memories", async () => {
    const code = readFileSync(join(REPOSITORY, "compat/mem0_client.py"), "utf8");
    expect(await runSample("python", code, { env })).toBe("Done.\n");
  });

  test("JavaScript's client runs its quickstart, and each method for memories", async () => {
    const userId = "java/script ü";
    const filters = { user_id: userId };
    const texts = async () => (await client.getAll({ filters })).results.map(({ memory }) => memory).sort();
    const said = "I'm a vegetarian and allergic to nuts.";
    const reply = { role: "assistant", content: "Your dietary needs are noted." };
    await client.add([{ role: "user", content: said }, reply], { userId, metadata: { fromApp: "a_b" } });
    const { results } = await client.search("What are my dietary restrictions?", { filters });
    expect(results).toMatchObject([{ memory: said, userId, metadata: { fromApp: "a_b" }, score: expect.any(Number) }]);
    const [{ id }] = results;
    expect([await texts(), (await client.get(id)).memory]).toEqual([[said], said]);

    await client.update(id, { text: "Is a vegan" });
    expect(await client.history(id)).toMatchObject([{ event: "ADD" }, { oldMemory: said, newMemory: "Is a vegan" }]);
    await client.delete(id, { deleteLinked: false });
    await expect(client.get(id)).rejects.toThrow(MemoryNotFoundError);

    const ids = [];
    for (const content of "abcd") {
      ids.push((await client.add([{ role: "user", content }], { userId, runId: content, infer: false })).results[0].id);
    }
    expect(await client.getAll({ filters, page: 2, pageSize: 3 })).toMatchObject({ results: [{ memory: "a" }] });
    await client.batchUpdate([{ memoryId: ids[0], text: "A" }]);
    await client.batchDelete([ids[1]]);
    await expect(client.deleteAll()).rejects.toThrow("user_id");
    await client.deleteAll({ userId, runId: "c" });
    expect(await texts()).toEqual(["A", "d"]);
    await expect(client.getWebhooks()).rejects.toThrow("webhooks");

    const [user] = (await client.users()).results;
    await client.deleteUser({ entity_id: user.id, entity_type: user.type });
    expect([await texts(), (await client.users()).count]).toEqual([[], 0]);
  });
});

test("the guide's script copies every user's memories, once, from another server that speaks Mem0's API", async () => {
  async function open() {
    const { services, apiKey } = await newApp();
    const host = await serveApi(services);
    return { apiKey, host, client: new MemoryClient({ apiKey, host }) };
  }
  const [from, to] = [await open(), await open()];
  const many = Array.from({ length: 101 }, (_, at) => ({ role: "user", content: `Memory ${at}` }));
  await from.client.add(many, { userId: "ada", timestamp: 1_700_000_000 });
  await from.client.add(many.slice(0, 1), { userId: "bo", runId: "7", metadata: { a: 1 }, timestamp: 1_600_000_000 });
  const env = {
    ...{ MEM0_HOST: from.host, MEM0_API_KEY: from.apiKey },
    ...{ MEMORY_SODA_BASE_URL: to.host, MEMORY_SODA_API_KEY: to.apiKey },
  };
  for (const _run of [1, 2]) await runSample("python", samplesOf("mem0.md", "python")[1], { env });
  async function all({ client }) {
    const { results } = await client.getAll({ filters: { user_id: { in: ["ada", "bo"] } }, pageSize: 200 });
    return results.map(({ id: _, ...memory }) => JSON.stringify(memory)).sort();
  }
  expect(await all(to)).toEqual(await all(from));
  expect(await all(to)).toHaveLength(102);
});

test("the guide's table names every method of both clients", async () => {
  const code = 'from mem0 import MemoryClient\nprint(*[name for name in dir(MemoryClient) if name[0] != "_"])';
  const inPython = (await runSample("python", code)).trim().split(" ");
  const inJavaScript = Object.getOwnPropertyNames(MemoryClient.prototype).filter(
    (name) => !/^(_|constructor)/.test(name),
  );
  const guide = readFileSync(join(REPOSITORY, "docs/guides/mem0.md"), "utf8");
  const table = guide.slice(guide.indexOf("## Methods"), guide.indexOf("## Filters"));
  expect([...inPython, ...inJavaScript].filter((name) => !table.includes(`\`${name}\``))).toEqual([]);
});
