import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { datasets, removals } from "@/db/schema/datasets";
import { entities } from "@/db/schema/facts";
import { fullAccess } from "@/projects/projects";
import { setUpTestApp } from "@/testing/test-app";
import { changeDataset } from "./change-dataset";
import { findOrCreateDataset } from "./find-dataset";

const newApp = setUpTestApp();

async function withDataset() {
  const app = await newApp();
  const ctx = { ...app.services, access: await fullAccess(app.services.db, app.projectId) };
  return { ...app, ctx, dataset: await findOrCreateDataset(ctx, "u_1") };
}

test("gives concurrent changes distinct versions, and never records one before the last", async () => {
  const { ctx, dataset, clock } = await withDataset();
  const first = await changeDataset(ctx, dataset.id, async ({ at }) => at);
  clock.advance(-60_000);
  const changes = await Promise.all([1, 2, 3].map(() => changeDataset(ctx, dataset.id, async (change) => change)));
  expect(changes.map((change) => change.version).sort()).toEqual([2, 3, 4]);
  expect(changes.map((change) => change.at)).toEqual([first, first, first]);
});

test("wakes the pipeline only for a change that committed", async () => {
  const { ctx, dataset, wakes } = await withDataset();
  const failing = changeDataset(ctx, dataset.id, async (change) => {
    change.wake({ kind: "embeddings" });
    throw new Error("stop");
  });
  await expect(failing).rejects.toThrow("stop");
  expect(wakes).toEqual([]);
  await changeDataset(ctx, dataset.id, async (change) => change.wake({ kind: "embeddings" }));
  expect(wakes).toEqual([{ kind: "embeddings" }]);
});

test("notes a deleted row under the version that deleted it, and nothing once the dataset is gone", async () => {
  const { ctx, dataset } = await withDataset();
  const entity = (name) => ({ datasetId: dataset.id, name, normalName: name, type: "PLACE", version: 0 });
  const [ghent] = await ctx.db
    .insert(entities)
    .values([entity("ghent"), entity("tartu")])
    .returning();
  await changeDataset(ctx, dataset.id, ({ tx }) => tx.delete(entities).where(eq(entities.id, ghent.id)));
  expect(await ctx.db.select().from(removals)).toEqual([{ datasetId: dataset.id, version: 1, itemId: ghent.id }]);

  await ctx.db.delete(datasets).where(eq(datasets.id, dataset.id));
  expect(await ctx.db.select().from(removals)).toEqual([]);
  await expect(changeDataset(ctx, dataset.id, async () => {})).rejects.toThrow("forgotten");
});
