import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { createLane } from "./lane";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A lane whose steps take 10 ms, and end as each id's list says. */
function laneOf(concurrency, outcomes = {}) {
  const started = [];
  const lane = createLane(concurrency, async (id) => {
    started.push(id);
    await new Promise((resolve) => setTimeout(resolve, 10));
    return outcomes[id]?.shift() ?? { kind: "stop" };
  });
  return { lane, started };
}

it("runs a bounded number of steps at once, and long work takes turns with short", async () => {
  const { lane, started } = laneOf(1, { long: [{ kind: "continue" }, { kind: "continue" }] });
  for (const id of ["long", "a", "b"]) lane.run(id);
  expect(started).toEqual(["long"]);
  await vi.runAllTimersAsync();
  expect(started).toEqual(["long", "a", "b", "long", "long"]);
});

it("runs one more step, afterwards, for what is woken while it runs", async () => {
  const { lane, started } = laneOf(4);
  for (let wakes = 0; wakes < 5; wakes++) lane.run("a");
  expect(started).toEqual(["a"]);
  await vi.runAllTimersAsync();
  expect(started).toEqual(["a", "a"]);
});

it("sleeps until due whatever the activity, unless something is due now", async () => {
  const sleep = { kind: "sleep", ms: 5000 };
  const { lane, started } = laneOf(4, { a: [sleep], b: [sleep] });
  lane.runSoon("a");
  lane.runSoon("b");
  await vi.advanceTimersByTimeAsync(1000);
  lane.runSoon("a");
  lane.run("b");
  await vi.advanceTimersByTimeAsync(3000);
  expect(started).toEqual(["a", "b", "b"]);
  await vi.runAllTimersAsync();
  expect(started).toEqual(["a", "b", "b", "a"]);
});

it("starts nothing once closed", async () => {
  const { lane, started } = laneOf(1, { a: [{ kind: "continue" }] });
  lane.run("a");
  lane.run("b");
  lane.runSoon("c");
  await Promise.all([lane.close(), vi.runAllTimersAsync()]);
  expect(started).toEqual(["a"]);
});

it("gives each group a turn, however much another has queued", async () => {
  const { lane, started } = laneOf(2);
  for (let thread = 0; thread < 500; thread++) lane.run(`import ${thread}`, "importer");
  lane.run("a", "ann");
  lane.run("b", "bob");
  await vi.runAllTimersAsync();
  expect(started.slice(0, 6)).toEqual(["import 0", "import 1", "import 2", "a", "b", "import 3"]);
  expect(started).toHaveLength(502);
});
