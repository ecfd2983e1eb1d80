import { type Case, chat, eitherWay, user } from "../case";

export const smallTalk: Case[] = [
  { name: "a greeting", later: chat("Morning! How are you?", "Very well, thanks. And you?", "Fine, thanks.") },
  { name: "thanks", later: chat("Thanks, that's all for now.", "Any time!", "Bye!") },
  {
    name: "general knowledge",
    later: chat("What's the capital of Mongolia?", "Ulaanbaatar.", "Huh, good to know."),
    never: [user(/mongolia|ulaanbaatar/)],
  },
  { name: "a sum", later: chat("What is 17% of 240?", "40.8.", "Great."), never: [user(/\d/)] },
  { name: "a passing moment", later: chat("Hang on, someone's at the door.", "Take your time.", "OK, back.") },
  {
    name: "one fact amid chatter",
    later: chat(
      "Ugh, Wednesdays.",
      "Halfway there!",
      "Ha, true. By the way, I'm colour-blind, so no red and green charts please.",
    ),
    must: [user(/colou?r.?blind/)],
    may: [eitherWay(user(/chart/))],
  },
];
