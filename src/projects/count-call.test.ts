import { eq } from "drizzle-orm";
import { expect, test, vi } from "vitest";
import { MemorySoda } from "@/client";
import { defaultSettings } from "@/contract/settings/settings";
import { Caches } from "@/db/caches";
import { apiKeys } from "@/db/schema/projects";
import { request } from "@/testing/request";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { createApiKey } from "./api-keys";
import { countCall } from "./count-call";

const newApp = setUpTestApp();

const limitedApp = (callsPerMinute) => newApp({ settings: { quotas: { callsPerMinute } } });
const recall = (url, token) => request(url, "POST /v1/memory/recall", { token, body: { dataset: "ann" } });

test("a key past its limit is told how long to wait, in every interface, and no other key is", async () => {
  const { services, apiKey: token, projectId, clock } = await limitedApp(5);
  const url = await serveApi(services);
  clock.advance(20_000);
  const replies = await Promise.all(Array.from({ length: 8 }, () => recall(url, token)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 200, 429, 429, 429]);
  for (const route of [
    "POST /v1/memory/recall",
    "POST /api/trpc/recall",
    "POST /api/trpc/recall?batch=1",
    "POST /mcp",
  ]) {
    const { status, headers } = await request(url, route, { token, body: { dataset: "ann" } });
    expect([route, status, headers.get("retry-after")]).toEqual([route, 429, "40"]);
  }
  const other = await createApiKey(services.db, { projectId, name: "Other" }, clock.now());
  expect((await recall(url, other.key)).status).toBe(200);
  clock.advance(40_000);
  expect((await recall(url, token)).status).toBe(200);
});

test("instances share a key's limit", async () => {
  const { services, apiKey, projectId } = await limitedApp(6);
  // What an instance keeps in memory hangs on its handle to the database.
  const urls = [await serveApi(services), await serveApi({ ...services, caches: new Caches() })];
  const reported = async () =>
    (await services.db.select().from(apiKeys).where(eq(apiKeys.projectId, projectId)))[0].calls;
  for (let call = 1; call <= 6; call++) {
    expect((await recall(urls[call % 2], apiKey)).status).toBe(200);
    await expect.poll(reported).toBe(call);
  }
  for (const url of urls) expect((await recall(url, apiKey)).status).toBe(429);
});

test("by default a key may make 10,000 calls a second, which cost about one write a second", async () => {
  const { services, clock } = await newApp();
  const db = Object.create(services.db);
  const update = vi.spyOn(db, "update");
  const [key, now] = [{ id: crypto.randomUUID(), calls: 0, callsMinute: 0 }, clock.now()];
  for (let call = 0; call < 600_000; call++)
    countCall({ ...services, db }, key, defaultSettings.quotas.callsPerMinute, now);
  expect(update).toHaveBeenCalledTimes(60);
});

test("the client waits as told and sends again, even a call that it would not repeat after an error", async () => {
  const { services, apiKey, api, clock } = await limitedApp(1);
  await api.listDatasets({});
  clock.set("2026-08-15T12:00:59.900Z");
  const statuses = [];
  async function noting(...args) {
    const response = await fetch(...args);
    statuses.push(response.status);
    clock.advance(100);
    return response;
  }
  const memory = new MemorySoda({ baseUrl: await serveApi(services), apiKey, fetch: noting });
  await memory.createThread();
  expect(statuses).toEqual([429, 200]);
  await expect(memory.createThread({}, { timeoutMs: 5000 })).rejects.toMatchObject({ status: 429 });
});
