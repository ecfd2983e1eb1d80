import { describe, expect, test } from "vitest";
import { dataset, said, setUpFactsApp } from "@/testing/facts-app";

const newApp = setUpFactsApp();
const home = (object, fields) => ({ predicate: "lives in", object, exclusive: true, ...fields });
const job = (fields) => ({ predicate: "works at", object: "Norvik", ...fields });

/** The days that a fact's present spans begin and end on, which every way of reading them must agree about. */
async function daysOf({ api }, object) {
  const days = ({ validAt, validUntil }) => `${validAt.slice(0, 10)} – ${validUntil?.slice(0, 10) ?? "present"}`;
  const { facts } = await api.listFacts({ dataset, includeInvalidated: true });
  const fact = facts.find((each) => each.object === object);
  const { beliefs } = await api.getFactHistory({ dataset, factId: fact.factId });
  const spans = beliefs.filter(({ replacedAt }) => !replacedAt).map(days);
  expect(spans).toContain(days(fact));
  for (const span of spans) {
    const recalled = await api.recall({ dataset, query: object, validAt: span.slice(0, 10), include: ["raw"] });
    expect(recalled.facts.filter((each) => each.object === object).map(days)).toEqual([span]);
    if (!span.endsWith("present")) expect(recalled.context).toContain(span);
  }
  return spans.sort();
}

describe.each([
  ["-07:00", "+09:00", "00:00"],
  ["+09:00", "-07:00", "21:45"],
  ["+02:00", "+03:00", "00:00"],
])("a fact that was told at %s, for a user who is now at %s", (before, after, time) => {
  const first = `2020-01-10T12:00:00${before}`;
  const on = (day) => `${day}T${time}:00${after}`;

  test("ends on the day that the user gave", async () => {
    const app = await newApp();
    await app.add(job({ saidAt: first }), job({ saidAt: on("2021-07-01"), validUntil: on("2021-06-01"), ends: true }));
    expect(await daysOf(app, "Norvik")).toEqual(["2020-01-10 – 2021-06-01"]);
    expect(await app.objects({ validAt: "2021-05-31" })).toEqual(["Norvik"]);
    expect(await app.objects({ validAt: "2021-06-01" })).toEqual([]);
  });

  test("takes the day that is shown as its end, which stays on the same clock", async () => {
    const app = await newApp();
    const { facts } = await app.add(home("Tartu", { saidAt: first }));
    await app.add(home("Ghent", { saidAt: on("2021-07-01"), validAt: "2021-06-01" }));
    const { fact } = await app.api.editFact({ dataset, factId: facts[0].factId, validUntil: "2021-06-01" });
    expect(fact.validUntil).toBe(`2021-06-01T00:00:00.000${after}`);
  });

  test.each(["2021-06-01", "2020-01-11"])("may be given the end %s, from its start to its successor's", async (day) => {
    const app = await newApp();
    const { facts } = await app.add(home("Tartu", { saidAt: first, validUntil: "2021-01-01" }));
    await app.add(home("Ghent", { saidAt: on("2021-07-01"), validAt: "2021-06-01" }));
    for (const validUntil of ["2021-06-01", day]) {
      const { fact } = await app.api.editFact({ dataset, factId: facts[0].factId, validUntil });
      expect(fact.validUntil.slice(0, 10)).toBe(validUntil);
    }
  });

  test("keeps that end when its start is edited", async () => {
    const app = await newApp();
    await app.add(job({ saidAt: first }));
    const { facts } = await app.add(job({ saidAt: on("2021-07-01"), validUntil: on("2021-06-01"), ends: true }));
    await app.api.editFact({ dataset, factId: facts[0].factId, validAt: "2019-03-01" });
    expect(await daysOf(app, "Norvik")).toEqual(["2019-03-01 – 2021-06-01"]);
  });

  test("keeps both days when one call gives a start and an end", async () => {
    const app = await newApp();
    const validAt = `2020-01-10T${time}:00${before}`;
    const { facts } = await app.add(job({ validAt, validUntil: on("2021-06-01") }));
    expect(await daysOf(app, "Norvik")).toEqual(["2020-01-10 – 2021-06-01"]);
    await app.api.editFact({ dataset, factId: facts[0].factId, validAt, validUntil: on("2021-07-01") });
    expect(await daysOf(app, "Norvik")).toEqual(["2020-01-10 – 2021-07-01"]);
  });

  test("gives way on its successor's day", async () => {
    const app = await newApp();
    const { facts } = await app.add(home("Tartu", { saidAt: first }), home("Ghent", { saidAt: on("2021-06-01") }));
    expect(await daysOf(app, "Tartu")).toEqual(["2020-01-10 – 2021-06-01"]);
    const edit = app.api.editFact({ dataset, factId: facts[0].factId, validUntil: "2022-01-01" });
    await expect(edit).rejects.toThrow("ends this fact on 2021-06-01");
  });

  test("keeps its successor's day once that fact is deleted", async () => {
    const app = await newApp();
    const { facts } = await app.add(home("Tartu", { saidAt: first }), home("Ghent", { saidAt: on("2021-06-01") }));
    await app.api.deleteFact({ dataset, factId: facts[1].factId });
    expect(await daysOf(app, "Tartu")).toEqual(["2020-01-10 – 2021-06-01"]);
    expect(await app.objects({ validAt: "2021-05-31" })).toEqual(["Tartu"]);
    expect(await app.objects({ validAt: "2021-06-01" })).toEqual([]);
  });

  test.each([
    ["told afterwards", "2021-10-01", []],
    ["planned", "2021-04-01", [home("Tartu", { saidAt: `2021-05-01T12:00:00${before}` })]],
  ])("resumes on the day that a stay elsewhere, %s, ends", async (_, day, later) => {
    const app = await newApp();
    const stay = { saidAt: on(day), validAt: on("2021-06-01"), validUntil: on("2021-09-01") };
    await app.add(home("Tartu", { saidAt: first }), home("Ghent", stay), ...later);
    expect(await daysOf(app, "Tartu")).toEqual(["2020-01-10 – 2021-06-01", "2021-09-01 – present"]);
    expect(await app.objects({ validAt: "2021-08-31" })).toEqual(["Ghent"]);
    expect(await app.objects({ validAt: "2021-09-01" })).toEqual(["Tartu"]);
  });

  test("is cancelled on the day that the user said so", async () => {
    const app = await newApp();
    const plan = { predicate: "will visit", object: "Oslo", kind: "plan", validAt: "2021-08-01", saidAt: first };
    await app.add(plan);
    const utcOffset = Number(after.slice(0, 3)) * 60;
    const cancelling = { saidAt: on("2021-06-01"), utcOffset, occasion: "2021-08-01", voids: "cancelled" };
    await app.learn([said("will visit", "Oslo", cancelling)]);
    const { context } = await app.api.recall({ dataset, query: "Was I going to visit Oslo before?" });
    expect(context).toContain("cancelled by 2021-06-01");
    for (const validAt of ["2021-07-31", "2021-08-01"]) expect(await app.objects({ validAt })).toEqual([]);
  });
});

describe("a start and an end whose days no one clock shows", () => {
  const dates = { validAt: "2020-01-10T23:00:00.000-07:00", validUntil: "2021-06-01T01:00:00.000+09:00" };

  test.each(["state", "event"])("are each kept as one call gave them, for a fact of kind %s", async (kind) => {
    const app = await newApp();
    const [fact] = (await app.add(job({ kind, ...dates }))).facts;
    expect(fact).toMatchObject(dates);
    expect(await daysOf(app, "Norvik")).toEqual(["2020-01-10 – 2021-06-01"]);
    expect((await app.api.getFactHistory({ dataset, factId: fact.factId })).tellings).toMatchObject([dates]);
  });

  test.each(["state", "event"])("are each kept as an edit gave them, for a fact of kind %s", async (kind) => {
    const app = await newApp();
    const [{ factId }] = (await app.add(job({ kind, validAt: "2019-01-01" }))).facts;
    expect((await app.api.editFact({ dataset, factId, ...dates })).fact).toMatchObject(dates);
  });

  test("make a new belief when only the end's offset changes, and none when nothing does", async () => {
    const app = await newApp();
    const [{ factId }] = (await app.add(job(dates))).facts;
    const inUtc = "2021-05-31T16:00:00.000Z";
    for (const validUntil of [dates.validUntil, inUtc, inUtc]) await app.api.editFact({ dataset, factId, validUntil });
    const { beliefs } = await app.api.getFactHistory({ dataset, factId });
    expect(beliefs).toMatchObject([dates, { ...dates, validUntil: inUtc, replacedAt: null }]);
  });
});
