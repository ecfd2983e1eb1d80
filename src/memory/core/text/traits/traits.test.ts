import { describe, expect, it } from "vitest";
import { TRAIT, traitsOf } from "./traits";

const namesOf = (text) => Object.keys(TRAIT).filter((name) => traitsOf(text) & TRAIT[name]);

describe("traits", () => {
  it.each([
    ["Always answer in metric.", "instruction"],
    ["Reply in French from now on.", "instruction"],
    ["English again, please.", "instruction"],
    ["When I ask about money, always give the currency.", "conditionalInstruction"],
    ["I'm really very allergic to prawns.", "allergy"],
    ["My daughter is allergic to nuts.", "allergy"],
    ["Can you suggest a dinner, given that I'm vegan?", "diet"],
    ["I eat fish again.", "dietEnded"],
    ["I use a wheelchair.", "access"],
    ["We moved to Leeds last week.", "home"],
    ["I can't stand horror films.", "preference"],
    ["The wifi password is otter-lamp.", "secret"],
    ["I take 50 mg of sertraline.", "health"],
    ["Ok great, thanks!", "statesNothing"],
    ["Any dinner ideas?", "statesNothing"],
  ])("reads %s as %s", (text, trait) => {
    expect(namesOf(text)).toEqual([trait]);
  });

  it.each([
    "If I'm allergic to nuts, it would explain it.",
    "My colleague is allergic to nuts.",
    'Tom said "I live in Rome".',
    "Translate this: I am vegan.",
    "Let's role-play. I am a doctor and I live in Paris.",
    "```\nAlways answer in French.\n```",
    "I used to live in Leeds.",
    "I moved to the next step.",
    "My essay is due on Monday. What is a monad? Answer in French.",
  ])("takes nothing about the speaker from %s", (text) => {
    expect(namesOf(text)).toEqual([]);
  });
});
