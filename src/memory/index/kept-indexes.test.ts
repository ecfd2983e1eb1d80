import { expect, test } from "vitest";
import { KeptIndexes } from "./kept-indexes";

const MB = 2 ** 20;

test("a crowd of small indexes stays within its own room, and pushes out no large one", () => {
  const kept = new KeptIndexes(100);
  const large = ["a", "b", "c", "d"];
  const small = Array.from({ length: 1000 }, (_, user) => `user_${user}`);
  for (const id of large) kept.set(id, {}, 220 * MB);
  for (const id of small) kept.set(id, {}, MB);
  expect(large.filter((id) => kept.get(id))).toEqual(large);
  expect(small.filter((id) => kept.get(id))).toEqual(small.slice(-100));
});

test("an index that grows is counted anew, and is kept however large it gets", () => {
  const kept = new KeptIndexes(10);
  const entry = {};
  kept.set("older", {}, 50 * MB);
  for (const megabytes of [1, 10, 5000]) kept.set("growing", entry, megabytes * MB);
  expect([kept.get("growing"), kept.get("older")]).toEqual([entry, undefined]);
  kept.delete("growing");
  expect(kept.get("growing")).toBeUndefined();
});
