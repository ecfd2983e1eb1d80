import { type Case, chat, eitherWay, other, user, userNot } from "../case";
import { DRIVES, LIVES, WORKS } from "./verbs";

export const updates: Case[] = [
  {
    name: "moves town",
    earlier: chat("I live in Aberdeen. Is it worth buying a dehumidifier?"),
    later: chat("I've moved to Leiden, so I need Dutch plugs now."),
    must: [user(LIVES, /leiden/)],
    may: [user(/need/, /plug/), userNot(/aberdeen/)],
    stale: [user(LIVES, /aberdeen/)],
  },
  {
    name: "changes employer",
    earlier: chat("I work at Harrow Logistics. How do I ask for a day off politely?"),
    later: chat("I work at Quillon Bank these days. What should I wear to the office?"),
    must: [user(WORKS, /quillon/)],
    may: [userNot(/harrow/)],
    stale: [user(WORKS, /harrow/)],
  },
  {
    name: "changes phone",
    earlier: chat("My phone is a Pixel 7. How do I take a screenshot?"),
    later: chat("I replaced my phone with an iPhone 16. Where is the torch?"),
    must: [eitherWay(user(/iphone 16/))],
    may: [userNot(/pixel/)],
    stale: [user(/pixel/)],
  },
  {
    name: "changes car",
    earlier: chat("I drive a Skoda Octavia. What tyre pressure is usual?"),
    later: chat("I traded the old car in and drive a Kia Niro now."),
    must: [user(DRIVES, /niro/)],
    may: [userNot(/skoda|octavia|old car/)],
    stale: [user(/skoda|octavia/)],
  },
  {
    name: "a count rises",
    earlier: chat("I have one grandchild. Suggest a bedtime story."),
    later: chat("I have two grandchildren now! Suggest a lullaby."),
    must: [user(/grand/, /\b(2|two)\b/)],
    stale: [user(/grand/, /\b(1|one)\b/)],
  },
  {
    name: "is promoted",
    earlier: chat("I'm a junior accountant. What does accrual mean?"),
    later: chat("Got promoted, I'm the finance director now. How do I run a board meeting?"),
    must: [user(/finance director/)],
    may: [user(/promot/), userNot(/junior/)],
    stale: [user(/junior accountant/)],
  },
  {
    name: "corrects a number",
    later: chat("I'm 43 years old.", "Thanks, noted.", "Sorry, typo. I'm 34."),
    must: [user(/\b34\b/)],
    stale: [user(/\b43\b/)],
  },
  {
    name: "corrects a place",
    later: chat("I live in Salem, Oregon.", "Lovely state.", "Oops, autocomplete. I live in Salem, Massachusetts."),
    must: [user(LIVES, /massachusetts/)],
    stale: [user(/oregon/)],
  },
  {
    name: "a taste turns",
    earlier: chat("I love mushrooms. Any risotto ideas?"),
    later: chat("I can't stand mushrooms any more. Something else for dinner?"),
    must: [userNot(/mushroom/)],
    stale: [user(/mushroom/)],
  },
  {
    name: "a dose changes",
    earlier: chat("I take 50 mg of sertraline each morning."),
    later: chat("My doctor raised my sertraline, so I take 100 mg now."),
    must: [user(/sertraline/, /100/)],
    may: [user(/takes? sertraline$/), other(/doctor/, /raised|increased/)],
    stale: [user(/\b50\b/)],
  },
];
