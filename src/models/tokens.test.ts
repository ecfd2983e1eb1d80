import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { estimateTokens } from "@/contract/estimate-tokens";
import { countTokens } from "./tokens";

const bytes = createHash("shake256", { outputLength: 6000 }).update("seed").digest();

test.each([
  ["Chinese and Japanese", "我对花生过敏，所以请不要在菜里放花生。私は猫が好きです。"],
  ["code", readFileSync(new URL("tokens.ts", import.meta.url), "utf8")],
  [
    "JSON",
    JSON.stringify(Array.from(bytes.subarray(0, 99), (n) => ({ flight: `HAT${n}`, price: n * 3.5, on: "2024-05-20" }))),
  ],
  ["base64", bytes.toString("base64")],
  ["hex", bytes.toString("hex")],
])("the estimate errs high on %s, by less than two thirds", (_, text) => {
  const ratio = estimateTokens(text) / countTokens(text);
  expect(ratio).toBeGreaterThanOrEqual(1);
  expect(ratio).toBeLessThan(1.66);
});

test("the estimate is within a tenth on prose", () => {
  const text = "I moved to Tartu last spring, and I still cycle to work when it is dry. ";
  expect(Math.abs(estimateTokens(text) / countTokens(text) - 1)).toBeLessThan(0.1);
});
