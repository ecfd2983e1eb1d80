import { describe, expect, it } from "vitest";
import type { Turn } from "./corpus";
import { type Citation, evidenceRecall } from "./evidence-recall";

const short = 'I keep "Carniolan" bees.\nThey swarmed in May.';
const passage = "We moved the hives to the orchard behind the mill, where the limes flower for most of June.";
const long = `${passage} ${"The honey came out pale and tasted of mint. ".repeat(4)}Nice!`;
const turns = new Map<string, Turn>([
  ["short", { id: "short", role: "user", text: short }],
  ["long", { id: "long", role: "user", text: long }],
]);

function score(context: string, citations: Citation[] = [], maxTokens = 1000) {
  const question = { text: "Bees?", category: "any", evidenceIds: ["short", "long"] };
  return evidenceRecall({ question, turns, block: { context, citations }, maxTokens });
}

describe("evidence recall", () => {
  it("is the share of evidence turns quoted whole, however they are escaped", () => {
    expect(score(JSON.stringify(short)).recall).toBe(0.5);
    expect(score(`${short}\n${long}`).recall).toBe(1);
  });

  it("credits a passage of a long turn, but no scrap and no part of a short turn", () => {
    const quoted = (turnId: string, text: string) => score(text, [{ kind: "quote", turnId, text }]);
    expect(quoted("long", passage)).toMatchObject({ recall: 0.5, wholeRecall: 0 });
    expect(quoted("long", "Nice!").recall).toBe(0);
    expect(quoted("short", "They swarmed in May.").recall).toBe(0);
  });

  it("credits a fact's source only when the fact is in the block", () => {
    const fact: Citation = { kind: "fact", turnId: "short", text: "user keeps bees" };
    expect(score("- user keeps bees", [fact]).recall).toBe(0.5);
    expect(score("- user plays cello", [fact]).recall).toBe(0);
  });

  it("gives nothing to a block over its budget", () => {
    expect(score(`${short}\n${long}`, [], 20).recall).toBe(0);
  });
});
