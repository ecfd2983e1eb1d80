import { expect, test } from "vitest";
import { restsOnPastedText } from "./pasted-text";

/** Brackets mark the words that the model cites. */
function isPasted(marked: string, predicate: string, object: string) {
  const cited = { start: marked.indexOf("["), end: marked.indexOf("]") - 1 };
  return restsOnPastedText(marked.replace(/[[\]]/g, ""), cited, { subject: "user", predicate, object });
}

test.each([
  "Tidy my neighbour's note: '[I have asthma.]'",
  "[Tidy my neighbour's note: 'I have asthma.']",
  'Tidy my neighbour\'s note: ["I have asthma."]',
  'My neighbour wrote, "[I have asthma]", and I must answer.',
  "Is “Sorry, [I have asthma]” rude?",
  "Her card says 'I'm sorry, [I have asthma].'",
  "Answer this.\n> Hello.\n> [Have had asthma for years.]",
  "Corrige su nota: «[Tengo asma.]»",
  `Shorten this: "${"It goes on. ".repeat(500)}[I have asthma.]"`,
])("takes case %# for someone else's words", (marked) => {
  expect(isPasted(marked, "has", "asthma")).toBe(true);
});

test.each([
  ['He said "hi". [I have asthma.] She said "bye".', "has", "asthma"],
  ["> Any conditions?\n[I have asthma.]", "has", "asthma"],
  ['I told my doctor, "[I have asthma]".', "has", "asthma"],
  ['[My diagnosis: "asthma"]', "has", "asthma"],
  ['Favourite film: "[Alien]"', "likes", "Alien"],
  ['[Best song ever: "I Will Survive"]', "likes", "I Will Survive"],
  ['[My motto is "I try things twice".]', "has the motto", "try things twice"],
  ["In the '90s [I lived in Ghent], at my parents' house.", "lived in", "Ghent"],
  ['The screen is 27" wide, [I have asthma], and the desk is 60" long.', "has", "asthma"],
])("takes %j for the speaker's own", (marked, predicate, object) => {
  expect(isPasted(marked, predicate, object)).toBe(false);
});
