import fc from "fast-check";
import { expect, test } from "vitest";
import { changeDataset } from "@/memory/core/change-dataset";
import { dataset, said, setUpFactsApp } from "@/testing/facts-app";
import { LONG_SLOT } from "./load-evidence";
import { recomputeTimeline } from "./recompute-timeline";

const newApp = setUpFactsApp();
const day = (n) => new Date(Date.UTC(2020, 0, 1 + n)).toISOString();
const offset = fc.oneof(fc.constant(null), fc.constant(null), fc.integer({ min: -6, max: 6 }));
const step = fc.record({
  value: fc.option(fc.nat(3), { freq: 2 }),
  lateBy: fc.constantFrom(0, 0, 0, 0, 5),
  from: offset,
  until: offset,
  ends: fc.constantFrom(false, false, true),
  confidence: fc.constantFrom(1, 1, 1, 0.2),
  deleted: fc.constantFrom(...Array(9).fill(false), true),
});

test("adding to a long slot one value at a time stores what redrawing all of it would", async () => {
  const app = await newApp();
  const history = Array.from({ length: LONG_SLOT + 5 }, (_, n) => said("feels", `old ${n}`, { saidAt: day(n - 200) }));
  await app.learn(history.map((statement) => ({ ...statement, exclusive: true })));

  for (const [index, { value, lateBy, from, until, deleted, ...rest }] of fc
    .sample(step, { seed: 5, numRuns: 40 })
    .entries()) {
    const today = index * 3;
    const [validAt, validUntil] = [from, until].map((days) => (days === null ? undefined : day(today + days)));
    // A value may come again for a while.
    const object = value === null ? `new ${index}` : `again ${value} ${Math.floor(index / 6)}`;
    const statement = said("feels", object, { saidAt: day(today - lateBy), validAt, validUntil, ...rest });
    const factId = (await app.learn([statement])).factIds.get(statement);
    const whole = await changeDataset(app.ctx, app.datasetId, (change) => recomputeTimeline(change, [factId]));
    expect([...whole.changed], `step ${index}`).toEqual([]);
    if (deleted) await app.api.deleteFact({ dataset, factId });
  }
}, 120_000);
