import { expect, test } from "vitest";
import { KeptIndexes } from "./kept-indexes";

test("the indexes that are kept never pass the limit, and the least recently used go first", () => {
  const kept = new KeptIndexes(100);
  const users = Array.from({ length: 1000 }, (_, user) => `user_${user}`);
  for (const id of users) kept.keep(id, { bytes: 45 });
  expect(users.filter((id) => kept.get(id))).toEqual(users.slice(-2));
});

test("small indexes share part of the limit, and push out each other before a large one", () => {
  const kept = new KeptIndexes(160);
  kept.keep("large", { bytes: 50 });
  for (const id of "abcd") kept.keep(id, { bytes: 10 });
  kept.get("a");
  for (const id of "ef") kept.keep(id, { bytes: 10 });
  expect(["large", ..."abcdef"].filter((id) => kept.get(id))).toEqual(["large", ..."adef"]);
  expect([..."abcdef"].filter((id) => kept.wasSmall(id))).toEqual([..."bc"]);
  kept.keep("b", { bytes: 45 });
  expect(kept.wasSmall("b")).toBe(false);
});

test("an index that is loading is never evicted, and the others make room as it grows", () => {
  const kept = new KeptIndexes(100);
  const entry = { bytes: 1 };
  const users = Array.from({ length: 80 }, (_, user) => `user_${user}`);
  for (const id of users) {
    entry.bytes++;
    kept.hold("large", entry);
    kept.keep(id, { bytes: 10 });
    expect(kept.get("large")).toBe(entry);
    expect(entry.bytes + 10 * users.filter((user) => kept.get(user)).length).toBeLessThanOrEqual(100);
  }
});
