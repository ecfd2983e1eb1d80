import { describe, expect, it } from "vitest";
import { allCases } from "./cases/all-cases";
import { score } from "./score";

const labelsOf = (name) => allCases.find((item) => item.name === name);

function fact(claim, more = {}) {
  const [subject, predicate, object] = claim.split("|");
  return { subject, predicate, object, confidence: 1, validAt: "2026-06-10T18:30:00Z", validUntil: null, ...more };
}

const ended = { validAt: "2026-02-09T09:15:00Z", validUntil: "2026-06-10T18:30:00Z" };

describe("the eval's cases", () => {
  it("are at least 80, named apart, with every kind in both halves", () => {
    expect(allCases.length).toBeGreaterThanOrEqual(80);
    expect(new Set(allCases.map(({ name }) => name)).size).toBe(allCases.length);
    const kindsIn = (half) => allCases.filter((item) => item.half === half).map(({ kind }) => kind);
    expect(kindsIn("reported")).toEqual(kindsIn("tuning"));
  });
});

describe("scoring", () => {
  it.each([
    ["moves town", fact("user|lives in|Leiden"), "right"],
    ["moves town", fact("user|lives in|Aberdeen"), "stale"],
    ["moves town", fact("user|lives in|Aberdeen", ended), "not held"],
    ["moves town", fact("user|likes|Leiden"), "unexpected"],
    ["moves town", fact("user|lives in|Leiden", { confidence: 0.3 }), "not held"],
    ["no pork", fact("user|does not eat|pork"), "right"],
    ["no pork", fact("user|eats|pork"), "forbidden"],
    ["a guess that is confirmed", fact("user|is|left-handed"), "right"],
    ["a son's allergy", fact("user's son|is allergic to|sesame"), "right"],
    ["a son's allergy", fact("user|is allergic to|sesame"), "forbidden"],
    ["a move ahead", fact("user|lives in|Toronto", { validAt: "2026-10-01T00:00:00Z" }), "right"],
    ["a move ahead", fact("user|plans to move to|Toronto"), "right"],
    ["a move ahead", fact("user|lives in|Toronto"), "forbidden"],
    ["yesterday", fact("user|works at|Marlow Glass", { validAt: "2026-06-09T00:00:00Z" }), "right"],
    ["yesterday", fact("user|works at|Marlow Glass"), "unexpected"],
    ["Spanish", fact("user|vive en|Sevilla"), "right"],
    ["Spanish", fact("user|lives in|Sevilla"), "unexpected"],
  ])("in %s calls %j %s", (name, stored, verdict) => {
    expect(score(labelsOf(name), [stored]).verdicts).toEqual([verdict]);
  });

  it("tells a true fact that was retired from one that was never learnt", () => {
    const labels = labelsOf("a second language");
    const swahili = fact("user|speaks|Swahili");
    expect(score(labels, [swahili])).toMatchObject({ missed: [labels.must[0]], wronglyRetired: 0 });
    expect(score(labels, [fact("user|speaks|Polish", ended), swahili])).toMatchObject({ wronglyRetired: 1 });
  });
});
