import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { tokensIn } from "../data/evidence-recall";
import { pack } from "./pack";

const may = "2023-05-08T13:56:00.000Z";
const june = "2023-06-09T10:00:00.000Z";

describe("a peer's block", () => {
  it("pays for each day once, and passes over only what does not fit", () => {
    const ranked = [
      { text: "Ana: The hives moved.", saidAt: june },
      { text: "Ana: ".concat("buzz ".repeat(100)), saidAt: may },
      { text: "Ana: I keep bees.", saidAt: may },
      { text: "Bo: Where to?", saidAt: june },
    ];
    expect(pack(ranked, 50)).toBe("2023-05-08\nAna: I keep bees.\n2023-06-09\nAna: The hives moved.\nBo: Where to?");
  });

  it("is never over its budget, which would score nothing", () => {
    const item = fc.record({ text: fc.string({ unit: "grapheme" }), saidAt: fc.constantFrom(may, june) });
    const fits = fc.property(fc.array(item), fc.nat(80), (ranked, maxTokens) => {
      expect(tokensIn(pack(ranked, maxTokens))).toBeLessThanOrEqual(maxTokens);
    });
    fc.assert(fits, { seed: 1, numRuns: 50 });
  });
});
