import { describe, expect, it } from "vitest";
import { eachTurn, type Question } from "./corpus";
import { Scorer } from "./evidence-recall";

const short = 'I keep "Carniolan" bees.\nThey swarmed in May.';
const passage = "We moved the hives to the orchard behind the mill, where the limes flower for most of June.";
const boilerplate = "The honey came out pale and tasted of mint. ".repeat(4);
const long = `${passage} ${boilerplate}Nice!`;
const texts = { short, long, other: `Last year too. ${boilerplate}`, thanks: "Thanks!", thanksAgain: "Thanks!" };
const scorer = new Scorer({
  name: "bees",
  questions: [],
  conversations: [
    {
      id: "one",
      startedAt: new Date(0),
      turns: Object.entries(texts).map(([id, text]) => ({ id, role: "user", text })),
      observations: [{ speaker: "Ada", text: "Ada keeps bees.", sourceIds: ["short", "long"] }],
    },
  ],
});

function score(context: string, question: Partial<Question> = {}) {
  const evidence = eachTurn(["short", "long"]);
  return scorer.score({ text: "Bees?", category: "any", chat: "bees", evidence, ...question }, context);
}

describe("evidence recall", () => {
  it("is the share of evidence turns quoted whole, however they are escaped", () => {
    expect(score(JSON.stringify(short)).recall).toBe(0.5);
    expect(score(`${short}\n${long}`).recall).toBe(1);
  });

  it("credits a passage of a long turn, but no scrap and no part of a short turn", () => {
    expect(score(passage)).toMatchObject({ recall: 0.5, wholeRecall: 0 });
    expect(score("Nice!").recall).toBe(0);
    expect(score("They swarmed in May.").recall).toBe(0);
  });

  it("gives no credit for a passage that another turn also holds", () => {
    expect(score(texts.other).recall).toBe(0);
  });

  it("credits a fact's first source", () => {
    expect(score("- ada keeps bees  (valid: 2026)").recall).toBe(0.5);
    expect(score("- ada plays cello").recall).toBe(0);
  });

  it("credits a conversation for any turn that is its own", () => {
    const evidence = [{ turnIds: ["long", "thanks"] }];
    expect(score(passage, { evidence }).recall).toBe(1);
    expect(score("Thanks!", { evidence }).recall).toBe(0);
  });

  it("asks for the very words where the evidence gives them", () => {
    const evidence = [{ turnIds: ["long"], text: "tasted of mint" }];
    expect(score(passage, { evidence }).recall).toBe(0);
    expect(score("It tasted of mint.", { evidence }).recall).toBe(1);
  });

  it("notices an old value without its update, and unwanted text", () => {
    const question = { update: { oldIds: ["short"], newIds: ["long"] }, unwanted: ["the mill", "cello"] };
    expect(score(short, question)).toMatchObject({ outdated: true, unwanted: 0 });
    expect(score(`${short} ${passage}`, question)).toMatchObject({ outdated: false, unwanted: 0.5 });
  });
});
