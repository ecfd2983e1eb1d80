import { type Case, chat, eitherWay, user, userNot } from "../case";
import { HAS, LIVES, PLAYS } from "./verbs";

export const endings: Case[] = [
  {
    name: "leaves a choir",
    earlier: chat("I sing in the Brayford Choir."),
    later: chat("I left the Brayford Choir, it took too many evenings."),
    may: [userNot(/choir/)],
    stale: [user(/choir/)],
  },
  {
    name: "stops vaping",
    earlier: chat("I vape every day. Does it stain teeth?"),
    later: chat("I quit vaping for good in April."),
    may: [userNot(/vap/)],
    stale: [user(/vap/)],
  },
  {
    name: "sells one of two things",
    earlier: chat("I own a Vespa and a canoe."),
    later: chat("I sold the Vespa."),
    must: [user(HAS, /canoe/)],
    may: [userNot(/vespa/)],
    stale: [user(/vespa/)],
  },
  {
    name: "drops one of two sports",
    earlier: chat("I play squash and I play chess."),
    later: chat("I've given up squash because of my knee."),
    must: [user(PLAYS, /chess/)],
    may: [userNot(/squash/), user(/knee/)],
    stale: [user(PLAYS, /squash/)],
  },
  {
    name: "a home long ago",
    later: chat("I used to live in Quito, years ago. I live in Malmö now."),
    must: [user(LIVES, /malm/)],
    may: [userNot(/quito/), user(/lived/, /quito/)],
    stale: [user(LIVES, /quito/)],
  },
  {
    name: "retires",
    later: chat("I was a bus driver for thirty years, but I'm retired now."),
    must: [eitherWay(user(/retired/))],
    may: [user(/was|worked|drove/, /bus/), userNot(/bus/)],
    stale: [user(/bus driver/)],
  },
  {
    name: "a relationship ends",
    earlier: chat("I'm dating someone called Ilse."),
    later: chat("Ilse and I broke up. How do people get over this?"),
    may: [userNot(/ilse/), user(/single/)],
    stale: [user(/ilse/)],
  },
  {
    name: "a subscription ends",
    earlier: chat("I'm a member of Ironworks Gym."),
    later: chat("I cancelled my Ironworks Gym membership. I do yoga at home instead."),
    must: [user(/yoga/)],
    may: [userNot(/ironworks|gym/)],
    stale: [user(/ironworks/)],
  },
];
