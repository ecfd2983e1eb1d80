import { once } from "node:events";
import { connect, createServer } from "node:net";
import { describe, expect, it } from "vitest";
import { migrate } from "@/db/migrate";
import { openPostgres } from "@/db/postgres";
import { MIGRATIONS } from "@/testing/repository";
import { setUpTestApp } from "@/testing/test-app";
import { createScratchDatabase } from "@/testing/test-database";

const serverUrl = process.env.TEST_DATABASE_URL;
const wire = { trips: 0, bytes: 0 };

/** Each time that Soda sends on any connection counts, so two queries at once are two round trips. */
async function openThroughProxy(query = "") {
  const scratch = await createScratchDatabase(serverUrl);
  const url = new URL(scratch.url);
  const target = { host: url.hostname, port: Number(url.port || 5432), noDelay: true };
  const proxy = createServer({ noDelay: true }, (soda) => {
    const postgres = connect(target);
    soda.on("data", () => wire.trips++).on("error", () => postgres.destroy());
    postgres.on("data", ({ length }) => (wire.bytes += length)).on("error", () => soda.destroy());
    soda.pipe(postgres).pipe(soda);
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  url.host = `127.0.0.1:${proxy.address().port}`;
  const connection = await openPostgres(url.href + query);
  await migrate(connection.db, MIGRATIONS);
  return { ...connection, close: () => connection.close().then(() => proxy.close() && scratch.drop()) };
}

/** The median of nine, since a connection's first use of a statement also prepares it. */
async function costOf(call) {
  const costs = [];
  for (let round = 0; round < 9; round++) {
    Object.assign(wire, { trips: 0, bytes: 0 });
    await call(round);
    costs.push({ ...wire });
  }
  const median = (key) => costs.map((cost) => cost[key]).sort((a, b) => a - b)[4];
  return { trips: median("trips"), bytes: median("bytes") };
}

const said = (role) => ({ role, id: crypto.randomUUID(), content: `The ${role} talks of the allotment in Ghent.` });
const chatOf = (length) => Array.from({ length }, (_, at) => said(at % 2 ? "assistant" : "user"));

describe.runIf(serverUrl)("round trips to Postgres, with the key's check", () => {
  const newApp = setUpTestApp(() => openThroughProxy());

  async function inThread(settings = {}, length = 40) {
    const { api } = await newApp({ settings: { quotas: { callsPerMinute: 1e6 }, ...settings } });
    const { threadId } = await api.createThread({ dataset: "ana", key: "chat" });
    await api.addMessages({ threadId, messages: chatOf(length) });
    return { api, threadId };
  }

  it.each(["user", "assistant"])("are 3 for a message from the %s, even after a deletion elsewhere", async (role) => {
    const { api, threadId } = await inThread();
    const other = await api.turn({ dataset: "ana", key: "other", messages: chatOf(2) });
    await api.deleteThread({ threadId: other.threadId });
    expect((await costOf(() => api.addMessage({ threadId, ...said(role) }))).trips).toBe(3);
  });

  it("are under 4 each for messages that reach one thread together", async () => {
    const { api, threadId } = await inThread();
    const { trips } = await costOf(() => Promise.all(chatOf(4).map((each) => api.addMessage({ threadId, ...each }))));
    expect(trips).toBeLessThan(4 * 4);
  });

  it.each([
    ["by id", {}, (threadId) => ({ threadId, messages: [said("user")] })],
    ["by key", {}, () => ({ dataset: "ana", key: "chat", messages: chatOf(3).slice(1) })],
    ["with its reply", {}, (threadId) => ({ threadId, messages: chatOf(2) })],
    ["with no human message", {}, (threadId) => ({ threadId, messages: [said("assistant")] })],
    ["under a budget", { compaction: { enabled: true } }, (threadId) => ({ threadId, messages: [said("user")] })],
    ["that opens a thread", {}, () => ({ dataset: "ana", key: crypto.randomUUID(), messages: [said("user")] })],
  ])("are at most 5 for a turn %s", async (_, settings, inputOf) => {
    const { api, threadId } = await inThread(settings);
    expect((await costOf(() => api.turn(inputOf(threadId)))).trips).toBeLessThanOrEqual(5);
  });

  it("are at most 21 for a fact that replaces another", async () => {
    const { api } = await newApp();
    const home = (round) => ({ predicate: "lives in", object: `Town ${round}`, objectType: "PLACE", exclusive: true });
    const { trips } = await costOf((round) => api.addFacts({ dataset: "ana", facts: [home(round)] }));
    expect(trips).toBeLessThanOrEqual(21);
  });

  it("are as many, and as large, for the middleware's calls on a chat of 1,000 messages as on one of 10", async () => {
    async function costAt(length) {
      const { api, threadId } = await inThread({}, length);
      const first = await api.startTurn({ threadId, messages: [said("user")], digest: "" });
      await api.finishTurn({ threadId, position: first.position, messages: [said("assistant")], digest: "0" });
      return costOf(async (round) => {
        const { position } = await api.startTurn({ threadId, messages: chatOf(9), digest: `${round}`, partial: true });
        await api.finishTurn({ threadId, position, messages: [said("assistant")], digest: `${round + 1}` });
      });
    }
    const [short, long] = [await costAt(10), await costAt(1000)];
    expect(short.trips).toBeLessThanOrEqual(8);
    expect(long.trips).toBe(short.trips);
    expect(long.bytes).toBeLessThan(short.bytes * 1.1);
  });
});

describe.runIf(serverUrl)("round trips with no prepared statements, as through a pooler", () => {
  const newApp = setUpTestApp(() => openThroughProxy("?pgbouncer=true"));

  it("are still 3 for a message", async () => {
    const { api } = await newApp();
    const { threadId } = await api.createThread({ dataset: "ana" });
    expect((await costOf(() => api.addMessage({ threadId, ...said("user") }))).trips).toBe(3);
  });
});
