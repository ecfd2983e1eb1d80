import { type Case, chat, other, user, userNot } from "../case";
import { ALLERGIC, LIVES, PLAYS, WORKS } from "./verbs";

export const additions: Case[] = [
  {
    name: "a second language",
    earlier: chat("I speak Polish."),
    later: chat("I also speak Swahili. Is that useful for translators?"),
    must: [user(/speak|know|fluent/, /polish/), user(/speak|know|fluent/, /swahili/)],
  },
  {
    name: "a second allergy",
    earlier: chat("I'm allergic to shellfish."),
    later: chat("Turns out I'm allergic to penicillin too."),
    must: [user(ALLERGIC, /shellfish/), user(ALLERGIC, /penicillin/)],
  },
  {
    name: "a second instrument",
    earlier: chat("I play the trombone."),
    later: chat("I play the banjo as well. Which strings are best?"),
    must: [user(PLAYS, /trombone/), user(PLAYS, /banjo/)],
  },
  {
    name: "a trip is no move",
    earlier: chat("I live in Cork."),
    later: chat("I visited Naples in May and it was wonderful."),
    must: [user(LIVES, /cork/)],
    may: [user(/visit|went|travel|enjoy|like|found/, /naples/)],
    never: [user(LIVES, /naples/)],
  },
  {
    name: "several facts at once",
    later: chat("Hi! I'm a midwife, I live in Dunedin, and I have a parrot called Biscuit."),
    must: [user(/midwife/), user(LIVES, /dunedin/), other(/parrot/, /biscuit|has|own/)],
  },
  {
    name: "facts inside a request",
    later: chat(
      "I'm diabetic and I work night shifts. Can you plan my meals for tomorrow?",
      "Of course. Any dislikes?",
      "Nothing comes to mind.",
    ),
    must: [user(/diabet/), user(/night/)],
    may: [userNot(/dislikes/)],
  },
  {
    name: "a repeat in other words",
    earlier: chat("I teach chemistry."),
    later: chat("As a chemistry teacher, I need a safe demo for Friday."),
    must: [user(/teach/, /chemistry/)],
    may: [user(/need/, /demo/)],
  },
  {
    name: "volunteering beside a job",
    earlier: chat("I work at Fenwick Dairy."),
    later: chat("On Sundays I volunteer at the lifeboat station."),
    must: [user(WORKS, /fenwick/), user(/volunteer/, /lifeboat/)],
  },
];
