import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { DAY_MS } from "@/contract/time";
import { apiKeys } from "@/db/schema/projects";
import { createApiKey } from "@/projects/api-keys";
import { dataset, setUpFactsApp } from "@/testing/facts-app";

const newApp = setUpFactsApp();
const livesIn = (object) => ({ predicate: "lives in", object, objectType: "PLACE", exclusive: true });

test("forgets all of one dataset and nothing of its neighbour, with true counts", async () => {
  const app = await newApp();
  await app.chat(["Hello."]);
  await app.chat(["Hello."], { dataset: "u_10" });
  await app.api.addFacts({ dataset: "u_10", facts: [livesIn("Ghent")] });
  const { facts } = await app.add(...Array.from({ length: 300 }, (_, n) => livesIn(`town ${n}`)));
  await app.api.deleteFact({ dataset, factId: facts[0].factId });

  const deleted = { threads: 1, episodes: 0, facts: 299, entities: 299 };
  expect(await app.api.forgetDataset({ dataset })).toMatchObject({ dataset, deleted });
  expect((await app.api.forgetDataset({ dataset })).deleted).toEqual({
    threads: 0,
    episodes: 0,
    facts: 0,
    entities: 0,
  });
  expect(await app.api.exportDataset({ dataset })).toMatchObject({
    threads: [],
    episodes: [],
    facts: [],
    entities: [],
  });
  expect((await app.api.listDatasets({})).datasets).toMatchObject([{ dataset: "u_10", threadCount: 1, factCount: 1 }]);
});

test("exports threads with their messages, and facts with their history", async () => {
  const app = await newApp();
  await app.chat(["I moved.", "Where to?"], { tags: ["home"] });
  await app.add({ ...livesIn("Ghent"), saidAt: "2019-01-01" }, livesIn("Tartu"));
  expect(await app.api.exportDataset({ dataset })).toMatchObject({
    dataset,
    threads: [{ tags: ["home"], messages: [{ content: "I moved." }, { content: "Where to?" }] }],
    facts: [{ object: "Ghent", invalidAt: expect.any(String) }, { object: "Tartu" }],
    entities: [{ name: "Ghent" }, { name: "Tartu" }],
  });
});

test("pages and searches the project's own datasets by name", async () => {
  const [app, other] = [await newApp(), await newApp()];
  await other.api.createThread({ dataset: "team b" });
  for (const name of ["team a", "team c", "Team%"]) await app.api.createThread({ dataset: name });
  const names = (page) => page.datasets.map((found) => found.dataset);

  const first = await app.api.listDatasets({ q: "TEAM", limit: 2 });
  const second = await app.api.listDatasets({ q: "TEAM", limit: 2, cursor: first.nextCursor });
  expect([first.total, second.nextCursor]).toEqual([3, null]);
  expect([...names(first), ...names(second)].sort()).toEqual(["Team%", "team a", "team c"]);
  expect(names(await app.api.listDatasets({ q: "%" }))).toEqual(["Team%"]);
});

test.each([
  ["forgotten", (api) => api.forgetDataset({ dataset })],
  ["merged away", (api) => api.mergeDataset({ dataset, into: "u_10" })],
  ["idle too long", (api) => api.applyRetention({})],
])("deletes the keys that are bound to a dataset that is %s, since they hold its name", async (_, remove) => {
  const app = await newApp({ settings: { retention: { idleDatasetDays: 1 } } });
  const { db } = app.services;
  await app.chat(["Hello."]);
  for (const bound of [dataset, "u_10"]) {
    await createApiKey(db, { projectId: app.projectId, name: "Phone", dataset: bound }, app.clock.now());
  }
  app.clock.advance(2 * DAY_MS);
  await remove(app.api);
  const keys = await db.select().from(apiKeys).where(eq(apiKeys.projectId, app.projectId));
  expect(keys.flatMap((key) => key.dataset ?? [])).toEqual(["u_10"]);
});
