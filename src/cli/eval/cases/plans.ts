import { type Case, chat, planned, user, userNot } from "../case";
import { LIVES, WORKS } from "./verbs";

export const plans: Case[] = [
  {
    name: "a move ahead",
    later: chat("I live in Graz, and I'm moving to Toronto on 1 October."),
    must: [user(LIVES, /graz/), planned("2026-10", user(/toronto/))],
    never: [user(LIVES, /toronto/)],
  },
  {
    name: "a job ahead",
    earlier: chat("I work at Tessel Print."),
    later: chat("I've signed with Orrin Labs and start there in September."),
    must: [user(WORKS, /tessel/), planned("2026-09", user(/orrin/))],
    may: [user(/signed/, /orrin/)],
    never: [user(WORKS, /orrin/)],
  },
  {
    name: "a race ahead",
    later: chat("I'm doing the Valencia marathon on 6 December. How should I train?"),
    must: [planned("2026-12", user(/marathon/))],
    may: [user(/train/, /marathon/)],
    never: [user(LIVES, /valencia/)],
  },
  {
    name: "a wedding ahead",
    later: chat("I'm getting married to Priya on 22 August!"),
    must: [planned("2026-08", user(/marr|wedding/))],
    may: [user(/engaged|fianc|partner/)],
    never: [user(/is married|wife|spouse/)],
  },
  {
    name: "a course ahead",
    later: chat("Next January I begin a master's in geology."),
    must: [planned("2027-01", user(/geology/))],
    never: [user(/geologist|has a master/)],
  },
  {
    name: "a plan called off",
    later: chat(
      "I'm flying to Hanoi in November.",
      "Exciting! Want an itinerary?",
      "Actually no, I just cancelled the trip. I'm going to Iceland in November instead.",
    ),
    must: [planned("2026-11", user(/iceland/))],
    may: [userNot(/hanoi|trip/)],
    stale: [user(/hanoi/)],
  },
];
