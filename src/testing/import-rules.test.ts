import { expect, test } from "vitest";
import { importFaults } from "./import-rules";

const faultsOf = (...pairs) => importFaults(pairs.map(([from, to, isTypeOnly = false]) => ({ from, to, isTypeOnly })));

test("an import goes down the layers, and no store imports another", () => {
  expect(faultsOf(["src/memory/recall/a", "src/memory/facts/b"], ["src/api/a", "src/db/b"])).toEqual([]);
  expect(faultsOf(["src/memory/log/a", "src/memory/facts/b"])[0]).toContain("facts is not below log");
  expect(faultsOf(["src/memory/episodes/a", "src/memory/facts/b"])[0]).toContain("facts is not below episodes");
  expect(faultsOf(["src/memory/extra/a", "src/memory/core/b"])[0]).toContain("src/memory/extra is in no layer");
  expect(faultsOf(["src/api/a", "src/testing/b"])[0]).toContain("src/testing is in no layer");
});

test("the client knows the server only by its router's type", () => {
  expect(faultsOf(["src/client/a", "src/api/router", true])).toEqual([]);
  expect(faultsOf(["src/client/a", "src/api/router"])).toHaveLength(1);
  expect(faultsOf(["src/dashboard/a", "src/db/b", true])).toHaveLength(1);
});

test("two folders at any depth may not import each other, even where no files form a cycle", () => {
  const faults = faultsOf(["src/api/x/a/one", "src/api/x/b/two"], ["src/api/x/b/three", "src/api/x/a/four"]);
  expect(faults).toEqual([expect.stringContaining("A cycle")]);
});
