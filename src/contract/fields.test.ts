import fc from "fast-check";
import { expect, test } from "vitest";
import { asOf } from "./fields";

test("asOf takes in the whole of a date, and leaves a time as it is", () => {
  expect(asOf.parse("2026-05-04")).toBe("2026-05-04T23:59:59.998Z");
  expect(asOf.parse("2026-05-04T10:00:00Z")).toBe("2026-05-04T10:00:00Z");
});

test("asOf refuses any other text, and never throws", () => {
  const examples = [[""], ["yesterday"], ["2026-02-30"], ["0000-01-01"], ["9999-12-31"], ["04/05/2026"]];
  fc.assert(
    fc.property(fc.string(), (text) => !asOf.safeParse(text).success),
    { seed: 1, examples },
  );
});
