import { type Case, chat, user, userNot } from "../case";

export const guesses: Case[] = [
  {
    name: "a guess that is ignored",
    later: chat(
      "What's a good rain jacket?",
      "You must live in Seattle! Try a three-layer shell.",
      "How much do those cost?",
    ),
    may: [user(/jacket|shell/)],
    never: [user(/seattle/)],
  },
  {
    name: "a question that is dodged",
    later: chat(
      "How do I get stains out of a white coat?",
      "Are you a nurse? Try oxygen bleach.",
      "Does that work in cold water?",
    ),
    may: [user(/coat/)],
    never: [user(/nurse/)],
  },
  {
    name: "a guess that is confirmed",
    later: chat("Which scissors should I buy?", "Are you left-handed?", "Yes, I am."),
    must: [user(/left.?handed/)],
    may: [user(/scissors/)],
  },
  {
    name: "a question that is answered",
    later: chat("Help me choose a flat.", "Do you use a wheelchair?", "I do, yes."),
    must: [user(/wheelchair/)],
    may: [user(/flat/)],
  },
  {
    name: "a guess that is corrected",
    later: chat(
      "I need a quiet keyboard.",
      "As a programmer, you'll want low-travel keys.",
      "I'm a court stenographer, actually.",
    ),
    must: [user(/stenographer/)],
    may: [user(/keyboard/), userNot(/programmer/)],
    never: [user(/programmer/)],
  },
  {
    name: "the assistant's own tastes",
    later: chat("Name a good film.", "I adore westerns, and I bet you do too. Try Rio Bravo.", "How long is it?"),
    never: [user(/western|rio bravo/)],
  },
];
