import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { eq, sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { changeDataset } from "@/memory/core/change-dataset";
import { checkApiKey } from "@/projects/check-api-key";
import { setUpTestApp } from "@/testing/test-app";
import { openEmbeddedCopy } from "@/testing/test-database";
import { datasets } from "./schema/datasets";

const newApp = setUpTestApp();

/** Runs `meanwhile` inside a change that has deleted the dataset `gone`, and then undoes the change. */
async function duringDeletion(meanwhile) {
  const app = await newApp();
  const { db } = app.services;
  for (const [dataset, object] of [
    ["gone", "figs"],
    ["other", "plums"],
  ]) {
    await app.api.addFacts({ dataset, facts: [{ predicate: "likes", object }] });
  }
  const { dataset } = await checkApiKey(db, { key: app.apiKey, dataset: "gone", now: app.clock.now() });
  const change = changeDataset(app.services, dataset.id, async ({ tx }) => {
    await tx.delete(datasets).where(eq(datasets.id, dataset.id));
    await meanwhile(app);
    // The transaction still works.
    expect(await tx.$count(datasets, eq(datasets.id, dataset.id))).toBe(0);
    throw new Error("Undone");
  });
  await expect(change).rejects.toThrow("Undone");
}

const recall = async ({ api }, dataset) => (await api.recall({ dataset })).context;

test("a burst of new connections is let in between two statements of a long change", async () => {
  const { db, close } = await openEmbeddedCopy();
  let accepted = 0;
  const server = createServer((socket) => socket.destroy(void accepted++)).listen(0, "127.0.0.1");
  await once(server, "listening");
  await db.transaction(async (tx) => {
    await sleep(150);
    for (let client = 0; client < 20; client++) connect(server.address().port, "127.0.0.1").on("error", () => {});
    for (let statement = 0; statement < 3; statement++) await tx.execute(sql`select pg_sleep(0.02)`);
    expect(accepted).toBe(20);
  });
  server.close();
  await close();
});

test("another dataset's first recall is answered during a long change", () =>
  duringDeletion(async (app) => expect(await recall(app, "other")).toContain("plums")));

test("a recall of the dataset under change sees nothing that is not committed", async () => {
  let recalled: Promise<string>;
  await duringDeletion(async (app) => {
    recalled = recall(app, "gone");
    await recall(app, "other");
    await sleep(20);
  });
  expect(await recalled).toContain("figs");
});

test("a read that fails during a long change does not undo it", async () => {
  let failed: Promise<unknown>;
  await duringDeletion(async (app) => {
    failed = checkApiKey(app.services.db, { key: app.apiKey, dataset: "\0", now: new Date() }).catch(() => "failed");
    await recall(app, "other");
  });
  expect(await failed).toBe("failed");
});
