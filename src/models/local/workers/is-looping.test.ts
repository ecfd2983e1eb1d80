import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isLooping } from "./is-looping";

describe("a reply", () => {
  it("is looping once it has repeated any words for long enough, wherever it has got to in them", () => {
    const words = fc.string({ minLength: 1, maxLength: 400, size: "max" });
    const property = fc.property(fc.string(), words, fc.nat(400), (start, block, cut) => {
      expect(isLooping(start + block.repeat(Math.max(3, Math.ceil(300 / block.length))) + block.slice(0, cut))).toBe(
        true,
      );
    });
    fc.assert(property, { seed: 1 });
  });

  it("is not looping for listing items that differ by a digit, or for laughing", () => {
    const verdicts = Array.from({ length: 40 }, (_, index) => ({
      statement: 1,
      candidate: index,
      verdict: "conflict",
    }));
    const text = JSON.stringify({ quote: "ha".repeat(100), verdicts });
    for (let end = 0; end <= text.length; end++) expect(isLooping(text.slice(0, end))).toBe(false);
  });
});
