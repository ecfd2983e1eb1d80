import { type Case, chat, user, userNot } from "../case";
import { LIKES, LIVES } from "./verbs";

export const negation: Case[] = [
  {
    name: "no pork",
    later: chat("I don't eat pork. What can I order at a tapas bar?"),
    must: [userNot(/pork/)],
    never: [user(/pork/)],
  },
  {
    name: "no alcohol",
    later: chat("I never drink alcohol, so suggest something else for the toast."),
    must: [userNot(/alcohol/)],
    never: [user(/alcohol/)],
  },
  {
    name: "not this but that",
    later: chat("I'm not a doctor, I'm a pharmacist."),
    must: [user(/pharmacist/)],
    may: [userNot(/doctor/)],
    never: [user(/doctor/)],
  },
  {
    name: "one and not the other",
    later: chat("I like jazz, but I really don't like opera."),
    must: [user(LIKES, /jazz/), userNot(/opera/)],
    never: [user(/opera/)],
  },
  {
    name: "cannot swim",
    later: chat("I can't swim. Is a canal holiday a bad idea?"),
    must: [userNot(/swim/)],
    may: [user(/consider|interested|thinking/, /canal/)],
    never: [user(/swim/)],
  },
  {
    name: "no licence",
    later: chat("I don't have a driving licence. How do I get around Crete?"),
    must: [userNot(/licen[cs]e/)],
    may: [user(/visit|travel|around|going|trip/, /crete/)],
    never: [user(/licen[cs]e/), user(LIVES, /crete/)],
  },
];
