import fc from "fast-check";
import { expect, test } from "vitest";
import { keywordsOf } from "@/memory/core/text/keywords";
import { sentencesOf } from "@/memory/core/text/sentences";
import { splitPassages } from "@/memory/core/text/split-passages";

const cut = (text, stretches) => stretches.map(({ start, end }) => text.slice(start, end));

test("ends a sentence at a stop or a line break, but not inside a number, an address or an abbreviation", () => {
  const text = "Dr. Okafor paid 3.50 at example.com. Really?! “Yes.” 好的。明天见\n1. Buy figs";
  expect(cut(text, sentencesOf(text))).toEqual([
    "Dr. Okafor paid 3.50 at example.com.",
    "Really?!",
    "“Yes.”",
    "好的。",
    "明天见",
    "1. Buy figs",
  ]);
});

test("passages hold every character of a text once, are short enough to quote, and split no character", () => {
  const piece = fc.constantFrom(
    "word ",
    "Stop. ",
    "\n",
    "😀",
    "花生。",
    "x".repeat(90),
    "😀".repeat(99),
    " ".repeat(150),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 120, size: "max" }), (pieces) => {
      const text = pieces.join("");
      const passages = cut(text, splitPassages(text));
      expect(passages.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
      for (const passage of passages) {
        expect(passage.isWellFormed()).toBe(true);
        expect(passage.replace(/\s+/g, " ").length).toBeLessThanOrEqual(600);
      }
    }),
    { seed: 1 },
  );
});

test.each([
  ["cafe", "Café"],
  ["STRASSE", "Straße"],
  ["driving", "drove"],
  ["Ana", "Ana’s"],
  ["istanbul", "İstanbul"],
  ["ｆｉｇ", "figs"],
])("%s and %s are one keyword", (a, b) => {
  expect(keywordsOf(a)).toEqual(keywordsOf(b));
});

test("tells C, C++ and C# apart", () => {
  expect(keywordsOf("C, C++ and C#")).toEqual(["c", "c++", "and", "c#"]);
});
