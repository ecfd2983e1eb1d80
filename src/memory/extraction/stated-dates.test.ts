import { expect, it } from "vitest";
import { formatTime } from "@/contract/time";
import { statedDates } from "./stated-dates";

const said = { createdAt: new Date("2026-05-04T21:45-07:00"), utcOffset: -420 };

it.each([
  ["a day is the speaker's", "holds", "2026-05-04", "", "2026-05-04T00:00", null],
  ["a month or a year is taken whole", "holds", "2026-03", "2027", "2026-03-01T00:00", "2027-12-31T23:59"],
  ["one day has a length", "holds", "2026-05-09", "2026-05-09", "2026-05-09T00:00", "2026-05-09T23:59"],
  ["what is over ends as it is said", "over", "", "", null, "2026-05-04T21:45"],
  ["what ended today is over already", "over", "", "2026-05-04", null, "2026-05-04T21:45"],
  ["a later ending waits for its day", "over", "", "2026-06-30", null, "2026-06-30T23:59"],
  ["a day that does not exist is no date", "holds", "2026-02-30", "soon", null, null],
  ["an end before the start is no end", "holds", "2026-05-01", "2020-01-01", "2026-05-01T00:00", null],
  ["what ended on no stated day is not held up to now", "over", "2010", "", null, "2026-05-04T21:45"],
  ["what is over keeps both of its dates", "over", "2010", "2012", "2010-01-01T00:00", "2012-12-31T23:59"],
  ["what is over has no later start", "over", "2027-01-01", "", null, "2026-05-04T21:45"],
])("%s", (_, state, from, until, ...expected) => {
  const { validAt, validUntil } = statedDates({ kind: "state", over: state === "over", from, until }, said);
  expect([validAt, validUntil].map((at) => at && formatTime(at, said.utcOffset).slice(0, 16))).toEqual(expected);
});
