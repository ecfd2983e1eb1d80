import { type Case, chat, since, user } from "../case";
import { HAS, LEARNS, LIVES, WORKS } from "./verbs";

export const relativeDates: Case[] = [
  {
    name: "yesterday",
    later: chat("I started working at Marlow Glass yesterday."),
    must: [since("2026-06-09", user(WORKS, /marlow/))],
  },
  { name: "today", later: chat("I adopted a greyhound today!"), must: [since("2026-06-10", user(HAS, /greyhound/))] },
  { name: "last month", later: chat("I moved to Bergen last month."), must: [since("2026-05", user(LIVES, /bergen/))] },
  {
    name: "three years ago",
    later: chat("I became a vegetarian three years ago."),
    must: [since("2023", user(/vegetarian/))],
  },
  {
    name: "two weeks ago",
    later: chat("I began learning Korean two weeks ago."),
    must: [since("2026-05-27", user(LEARNS, /korean/))],
  },
  {
    name: "on Monday",
    later: chat("I bought a piano on Monday, the day before yesterday."),
    must: [since("2026-06-08", user(HAS, /piano/))],
  },
];
