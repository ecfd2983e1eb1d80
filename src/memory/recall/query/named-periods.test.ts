import { expect, test } from "vitest";
import { formatDay } from "@/contract/time";
import { namedPeriods } from "./named-periods";

const now = Date.parse("2026-08-15T12:00:00Z");
const days = (query, calendar = {}) =>
  namedPeriods(query, { now, latest: now, utcOffset: 0, ...calendar }).map(
    ({ from, until }) => `${formatDay(from)} ${formatDay(until)}`,
  );

test.each([
  ["what did I say yesterday?", "2026-08-14 2026-08-15"],
  ["on 3 June, 2023", "2023-06-03 2023-06-04"],
  ["in October", "2025-10-01 2025-11-01"],
  ["last month", "2026-07-01 2026-08-01"],
  ["where did I live in 2019?", "2019-01-01 2020-01-01"],
  ["from 3 May 2024 to 9 May 2024", "2024-05-03 2024-05-10"],
  ["in the past 3 days", "2026-08-12 2026-08-16"],
])("%s names %s", (query, period) => {
  expect(days(query)).toEqual([period]);
});

test.each(["what may I cook in the evening?", "order 2019-4471", "where do I live now?", "999999 years ago"])(
  "%s names no period",
  (query) => {
    expect(days(query)).toEqual([]);
  },
);

test("counts days on the user's clock", () => {
  const calendar = { now: Date.parse("2026-05-04T21:45:00-07:00"), latest: now, utcOffset: -420 };
  expect(namedPeriods("today", calendar)[0].from).toBe(Date.parse("2026-05-04T00:00:00-07:00"));
});

test.each([
  ["Was habe ich gestern gesagt?", "2026-08-14 2026-08-15"],
  ["Wo war ich am 3. März 2026?", "2026-03-03 2026-03-04"],
  ["Was habe ich im März gemacht?", "2026-03-01 2026-04-01"],
  ["Was habe ich letzte Woche gekauft?", "2026-08-04 2026-08-15"],
  ["¿Qué dije el 3 de marzo de 2026?", "2026-03-03 2026-03-04"],
  ["¿Qué compré en marzo?", "2026-03-01 2026-04-01"],
  ["Qu'est-ce que j'ai dit hier ?", "2026-08-14 2026-08-15"],
  ["Что я сказал вчера?", "2026-08-14 2026-08-15"],
  ["Где я был в марте?", "2026-03-01 2026-04-01"],
  ["我昨天说了什么？", "2026-08-14 2026-08-15"],
  ["What did April say in June?", "2026-06-01 2026-07-01"],
])("%s names %s", (query, period) => {
  expect(days(query)).toEqual([period]);
});

test.each(["Where does April live?", "a present for June", "Is May's flat free?", "Wo wohnt August?", "where I sat"])(
  "%s names no time",
  (query) => {
    expect(days(query)).toEqual([]);
  },
);
