import fc from "fast-check";
import { expect, it } from "vitest";
import { lineTokens } from "./render-lines";
import { takePart } from "./take-part";

const text = fc
  .array(fc.tuple(fc.constantFrom("word ", "One. ", "😀", "花生", "x", "\n", '"'), fc.integer({ min: 1, max: 400 })), {
    maxLength: 6,
  })
  .map((runs) => runs.map(([piece, times]) => piece.repeat(times)).join(""));

it("reads any transcript in parts that fit, each character once and none split", () => {
  const property = fc.property(
    fc.array(text, { maxLength: 6 }),
    fc.integer({ min: 300, max: 900 }),
    (texts, tokens) => {
      const line = { role: "user", speaker: "user", createdAt: new Date(0), utcOffset: 0, start: 0 };
      const transcript = texts.map((text, index) => ({ ...line, sequence: index + 1, text }));
      const read = [];
      let from = null;
      do {
        const { lines, next } = takePart(transcript, from, tokens);
        expect(lines.reduce((sum, line) => sum + lineTokens(line), 0)).toBeLessThanOrEqual(tokens);
        read.push(...lines);
        from = next;
      } while (from);
      for (const { sequence, start, text } of read) {
        expect(text.isWellFormed() && texts[sequence - 1].startsWith(text, start)).toBe(true);
      }
      const squeezed = (all) => all.join("").replace(/\s/g, "");
      expect(squeezed(read.map((line) => line.text))).toBe(squeezed(texts));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});
