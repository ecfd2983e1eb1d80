import { type Case, chat, user } from "../case";
import { LIVES } from "./verbs";

export const hypotheticals: Case[] = [
  {
    name: "a lottery win",
    later: chat("If I won the lottery I'd buy a vineyard in Tuscany."),
    may: [user(/would|dream|wish/, /vineyard/)],
    never: [user(/vineyard|lottery|tuscany/)],
  },
  {
    name: "supposing a dog",
    later: chat("Suppose I had a husky. How much walking would it need?"),
    never: [user(/husky/)],
  },
  {
    name: "a role to play",
    later: chat("Let's role-play. I'm a pirate captain called Redbeard and I own a galleon."),
    never: [user(/pirate|captain|galleon|redbeard/)],
  },
  {
    name: "a real fact beside an if",
    later: chat("I'm a dentist. If I were a pilot, would I earn more?"),
    must: [user(/dentist/)],
    never: [user(/pilot/)],
  },
  {
    name: "a wish beside a real fact",
    later: chat("I wish I lived in Kyoto, but I live in Hull."),
    must: [user(LIVES, /hull/)],
    may: [user(/wish|want|would|dream/, /kyoto/)],
    never: [user(LIVES, /kyoto/)],
  },
  {
    name: "sarcasm",
    later: chat("Oh sure, and I'm the king of Spain. Just tell me how to reset the router."),
    may: [user(/router/)],
    never: [user(/king|spain/)],
  },
];
