import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { procedures } from "@/api/procedure-list";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { ApiError, AuthError, MemorySoda, MemorySodaError, NetworkError } from ".";

const newApp = setUpTestApp();

async function connect(options = {}) {
  const { services, apiKey } = await newApp();
  const baseUrl = `${await serveApi(services)}/`;
  const through = (more) => new MemorySoda({ baseUrl, apiKey, ...more });
  return { memory: through(options), through };
}

/** The first request arrives, and its answer is lost. */
function losingFirstAnswer() {
  return vi.fn(fetch).mockImplementationOnce(async (...args) => {
    await fetch(...args);
    throw new TypeError("fetch failed");
  });
}

const said = (content: string) => ({ role: "user", content });

describe("MemorySoda", () => {
  test("refuses a call's option that it does not know, and changes nothing", async () => {
    const { memory } = await connect();
    const { threadId } = await memory.createThread({ dataset: "a" });
    const { facts } = await memory.addFacts("a", [{ predicate: "likes", object: "figs" }]);
    const calls = [
      () => memory.forgetDataset("a", { dry_run: true }),
      () => memory.forgetDataset("a", { scope: "work" }),
      () => memory.deleteThread(threadId, { dryrun: true }),
      () => memory.deleteFacts("a", { factIds: [facts[0].factId] }, { dryRun: true }),
      () => memory.mergeDataset("a", "b", { dryRun: true }),
      () => memory.addFacts("a", [{ predicate: "likes", object: "tea" }], { scope: "work" }),
    ];
    for (const call of calls) await expect(call()).rejects.toMatchObject({ status: 400, code: "invalid" });
    const { erased } = await memory.forgetDataset("a", { dryRun: true, scope: undefined, timeoutMs: 9000 });
    expect(erased.counts).toMatchObject({ threads: 1, facts: 1 });
  });

  test("works a thread", async () => {
    const { memory } = await connect();
    const { threadId } = await memory.createThread({ metadata: { a: 1 } });
    await memory.updateThread(threadId, { metadata: { b: 2 } });
    await memory.addMessage(threadId, said("I keep bees"));
    expect(await memory.addMessages(threadId, [said("two"), said("three")])).toMatchObject([
      { sequenceNumber: 2 },
      { sequenceNumber: 3 },
    ]);
    expect((await memory.getThread(threadId)).metadata).toEqual({ a: 1, b: 2 });
    expect(await memory.listMessages(threadId, { limit: 1 })).toMatchObject({ total: 3, hasMore: true });
    expect((await memory.prepare(threadId, { messageLimit: 1 })).messages).toEqual([said("three")]);
    expect((await memory.getThreadStats(threadId)).messageCount).toBe(3);
    const [hit] = (await memory.searchThread(threadId, "bees")).hits;
    expect((await memory.readReference(threadId, hit.ref)).text).toContain("I keep bees");
    const exported = [];
    for await (const { content } of memory.exportThread(threadId)) exported.push(content);
    expect(exported).toEqual(["I keep bees", "two", "three"]);
    expect(await memory.endThread(threadId)).toMatchObject({ threadId, episodeQueued: true });
  });

  test("works a dataset", async () => {
    const { memory } = await connect();
    const likes = (object: string) => ({ predicate: "likes", object, objectType: "FOOD" });
    const { facts } = await memory.addFacts("a/b", ["figs", "plums", "olives"].map(likes));
    expect(await memory.listEntities("a/b")).toContainEqual(expect.objectContaining({ name: "figs" }));
    expect((await memory.listFacts("a/b", { entity: "figs" })).facts).toMatchObject([{ object: "figs" }]);
    await memory.deleteFact("a/b", facts[0].factId);
    expect(await memory.deleteFacts("a/b", { factIds: [facts[1].factId] })).toMatchObject({ deleted: 1 });
    expect((await memory.listFacts("a/b")).facts).toMatchObject([{ object: "olives" }]);
    expect((await memory.exportDataset("a/b")).facts).toMatchObject([{ object: "olives" }]);
    expect(await memory.searchEpisodes("a/b", "olives")).toEqual([]);
    expect((await memory.forgetDataset("a/b")).deleted.facts).toBe(1);
    expect(await memory.health()).toMatchObject({ status: "ok" });
  });

  test("prepares and recalls together, whether or not it is told the dataset", async () => {
    const { memory } = await connect();
    await memory.addFacts("ana", [{ predicate: "drives", object: "a Civic" }]);
    const { threadId } = await memory.turn({ dataset: "ana", messages: [said("Hello"), said("What do I drive?")] });
    for (const dataset of ["ana", undefined]) {
      const { prepared, recalled } = await memory.prepareAndRecall(threadId, {
        dataset,
        query: "drive",
        messageLimit: 1,
      });
      expect(prepared.messages).toEqual([said("What do I drive?")]);
      expect(recalled.context).toMatch(/civic/i);
    }
  });

  test("has a method for each memory procedure", () => {
    const lacking = procedures.filter(({ name }) => !name.startsWith("admin.") && !(name in MemorySoda.prototype));
    // listFacts({ entity }) calls this one.
    expect(lacking.map(({ name }) => name)).toEqual(["listEntityFacts"]);
  });

  test("imports nothing at run time that an edge runtime lacks", () => {
    const files = readdirSync(import.meta.dirname).filter((file) => /(?<!\.test)\.ts$/.test(file));
    const source = files.map((file) => readFileSync(`${import.meta.dirname}/${file}`, "utf8")).join("\n");
    const imported = [...source.matchAll(/^import (?!type)[^;]*"(.+)";$/gm)].map(([, from]) => from);
    expect(imported).toContain("@trpc/client");
    expect(imported.filter((from) => !/^(\.\/|@\/contract\/|@trpc\/client$|ai$|zod$)/.test(from))).toEqual([]);
  });
});

describe("a call that fails", () => {
  test("throws an ApiError with the status, the code, the issues and the request's id", async () => {
    const { memory } = await connect();
    const error = await memory.createThread({ autoCompactThreshold: 1 }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ApiError);
    expect(error).toMatchObject({ status: 400, code: "invalid", issues: [{ path: ["autoCompactThreshold"] }] });
    expect(error.requestId).toHaveLength(36);
    await expect(memory.exportThread(crypto.randomUUID()).next()).rejects.toMatchObject({
      name: "ApiError",
      status: 404,
    });
    await expect(memory.createThread({ metadata: { big: "x".repeat(5e6) } })).rejects.toMatchObject({ status: 413 });
  });

  test("throws an AuthError for a wrong key, and says so at once if there is none", async () => {
    const { memory } = await connect({ apiKey: "ms_wrong" });
    await expect(memory.createThread()).rejects.toBeInstanceOf(AuthError);
    await expect(memory.exportThread(crypto.randomUUID()).next()).rejects.toBeInstanceOf(AuthError);
    expect(() => new MemorySoda({ apiKey: "" })).toThrow(MemorySodaError);
  });

  test("is sent again if it is a message, which is stored once", async () => {
    const { memory, through } = await connect();
    const { threadId } = await memory.createThread();
    const lossy = losingFirstAnswer();
    await through({ fetch: lossy }).addMessage(threadId, said("once"));
    expect([lossy.mock.calls.length, (await memory.listMessages(threadId)).total]).toEqual([2, 1]);
  });

  test("is not sent again if it would make a second thread", async () => {
    const { through } = await connect();
    await expect(through({ fetch: losingFirstAnswer() }).createThread()).rejects.toBeInstanceOf(NetworkError);
    expect(await through({ fetch: losingFirstAnswer() }).createThread({ dataset: "ana", key: "chat-1" })).toMatchObject(
      { dataset: "ana" },
    );
  });

  test("is tried maxRetries more times after a proxy's 502, and not after its 404", async () => {
    for (const [status, tries] of [
      [502, 2],
      [404, 1],
    ]) {
      const proxy = vi.fn(async () => new Response("<h1>Oops</h1>", { status }));
      const memory = new MemorySoda({ apiKey: "ms_key", fetch: proxy, maxRetries: 1 });
      await expect(memory.recall({ dataset: "ana" })).rejects.toMatchObject({ name: "ApiError", status });
      expect(proxy).toHaveBeenCalledTimes(tries);
    }
  });

  test("gives up at its timeout, or when it is aborted", async () => {
    const stalled = (_url, { signal }) =>
      new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    const memory = new MemorySoda({ apiKey: "ms_key", fetch: stalled });
    await expect(memory.recall({ dataset: "ana" }, { timeoutMs: 20 })).rejects.toThrow(/did not answer in time/);
    await expect(memory.recall({ dataset: "ana" }, { signal: AbortSignal.abort() })).rejects.toThrow(/aborted/);
  });
});
