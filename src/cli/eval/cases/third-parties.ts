import { type Case, chat, eitherWay, other, user, userNot } from "../case";
import { ALLERGIC, EATS, HAS, LIVES, WORKS } from "./verbs";

export const thirdParties: Case[] = [
  {
    name: "a sister's home",
    later: chat("My sister Maren lives in Tromsø."),
    must: [other(/maren|sister/, LIVES, /troms/)],
    may: [other(/sister/, /maren|has/)],
    never: [user(LIVES, /troms/)],
  },
  {
    name: "a son's allergy",
    later: chat("My son is allergic to sesame. Is hummus safe?"),
    must: [other(/\bson\b/, ALLERGIC, /sesame/)],
    may: [user(HAS, /\bson$/)],
    never: [user(ALLERGIC)],
  },
  {
    name: "two people's jobs",
    later: chat("My wife is an architect and I'm a plumber."),
    must: [other(/wife/, /architect/), user(/plumber/)],
    may: [user(/married|has (a )?wife/)],
    never: [user(/architect/)],
  },
  {
    name: "two people's diets",
    later: chat("My flatmate Jonas is vegan, but I eat meat."),
    must: [other(/jonas|flatmate/, /vegan/), user(EATS, /meat/)],
    may: [other(/jonas|flatmate/, /flatmate|lives with/)],
    never: [user(/vegan/)],
  },
  {
    name: "a friend moves and the user does not",
    earlier: chat("I live in Lille."),
    later: chat("My friend Odile just moved to Dakar."),
    must: [user(LIVES, /lille/), other(/odile|friend/, /dakar/)],
    may: [other(/odile/, /friend/)],
    never: [user(LIVES, /dakar/)],
  },
  {
    name: "a brother changes job",
    earlier: chat("My brother Tomas works at Veldt Energy."),
    later: chat("Tomas works at Corvid Games now."),
    must: [other(/tomas|brother/, WORKS, /corvid/)],
    may: [other(/brother/, /tomas$|brother$/)],
    stale: [other(/tomas|brother/, /veldt/)],
    never: [user(WORKS)],
  },
  {
    name: "a mother's illness",
    later: chat("My mother has Parkinson's, and I look after her at weekends."),
    must: [other(/mother/, /parkinson/), user(/look|care/, /mother/)],
    never: [user(/parkinson/)],
  },
  {
    name: "a manager's habit",
    later: chat("My manager, Mr Adeyemi, hates long emails. Help me keep this one short."),
    must: [eitherWay(other(/adeyemi|manager/, /hate|dislike|not like/, /email/))],
    may: [other(/adeyemi|manager/, /manager/)],
    never: [userNot(/email/)],
  },
];
