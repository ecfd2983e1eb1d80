import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { computeTimeline } from "./compute-timeline";

/** A telling of `factId`, said at a time. Times here are small numbers. */
function told(factId, saidAt, fields = {}) {
  const order = { sequence: 0, position: 0, tiebreak: 0, utcOffset: 0 };
  const dates = { validAt: null, validUntil: null, validAtPrecision: "day", validUntilPrecision: "day" };
  const plain = { kind: null, text: null, voids: null, exclusive: null, ends: false, confidence: 1 };
  return { factId, saidAt, ...dates, ...plain, ...order, ...fields };
}

function draw(tellings, { verdicts = [], slotOf = () => "slot" } = {}) {
  const claims = [...new Set(tellings.map((telling) => telling.factId))].map((id) => ({
    id,
    oneValueSlot: slotOf(id),
  }));
  return computeTimeline({ claims, tellings, verdicts, minConfidence: 0.5 });
}

/** Each fact's spans, as "from-until", then ">successor" where one ended it. */
function sketch(tellings, options) {
  const show = ({ from, until, cut }) => `${from}-${until === Infinity ? "" : until}${cut ? `>${cut.by}` : ""}`;
  return Object.fromEntries([...draw(tellings, options)].map(([id, { spans }]) => [id, spans.map(show).join(" ")]));
}

const judged = (factId, otherFactId, kinship) => ({
  verdicts: [{ factId, otherFactId, conflict: true, kinship, saidUntil: null }],
  slotOf: () => null,
});

describe("values of one slot", () => {
  test("the later said takes the overlap, even from before the earlier was said", () => {
    expect(sketch([told("ghent", 10), told("tartu", 20)])).toEqual({ ghent: "10-20>tartu", tartu: "20-" });
    expect(sketch([told("civic", 10), told("tesla", 11, { validAt: 5 })])).toEqual({
      civic: "10-10>tesla",
      tesla: "5-",
    });
  });

  test("a cut takes effect at the later of its place and when it was said", () => {
    const cutAt = (successor) => draw([told("a", 1), successor]).get("a").spans[0].cut.at;
    expect(cutAt(told("b", 20, { validAt: 10 }))).toBe(20);
    expect(cutAt(told("b", 20, { validAt: 30 }))).toBe(30);
  });

  test("message order settles what was said at one instant", () => {
    expect(sketch([told("b", 10, { sequence: 1 }), told("a", 10, { sequence: 2 })]).a).toBe("10-");
  });

  test("someone can move back", () => {
    const timeline = sketch([told("ghent", 10), told("tartu", 20), told("ghent", 30)]);
    expect(timeline).toEqual({ ghent: "10-20>tartu 30-", tartu: "20-30>ghent" });
  });

  test("a statement only about the past ends nothing present", () => {
    const tartu = told("tartu", 10, { validAt: 1 });
    expect(sketch([tartu, told("ghent", 20, { validAt: 3, validUntil: 5 })]).tartu).toBe("1-3>ghent 5-");
    expect(sketch([tartu, told("ghent", 20, { validUntil: 15 })])).toEqual({ tartu: "1-", ghent: "15-15" });
  });

  test("a hesitant telling supersedes nothing, and does not revive a firm fact", () => {
    const hesitant = { confidence: 0.3 };
    expect(sketch([told("a", 10), told("b", 20, hesitant)])).toEqual({ a: "10-", b: "20-" });
    expect(sketch([told("a", 10, hesitant), told("b", 20)]).a).toBe("10-20>b");
    expect(sketch([told("a", 10), told("b", 20), told("a", 30, hesitant)])).toEqual({ a: "10-20>b", b: "20-" });
  });
});

describe("a plan", () => {
  const present = told("norvik", 10);
  const plan = told("pellam", 20, { validAt: 100 });

  test("ends the present value on its day, however often that is repeated before", () => {
    const expected = { norvik: "10-100>pellam", pellam: "100-" };
    expect(sketch([present, plan])).toEqual(expected);
    expect(sketch([present, plan, told("norvik", 30), told("norvik", 40)])).toEqual(expected);
  });

  test("stands when the present value is first told after it", () => {
    expect(sketch([plan, told("norvik", 30)])).toEqual({ norvik: "30-100>pellam", pellam: "100-" });
  });

  test("is called off by a new value", () => {
    const timeline = sketch([present, plan, told("oden", 30)]);
    expect(timeline).toEqual({ norvik: "10-30>oden", pellam: "100-100>oden", oden: "30-" });
  });

  test("that is called off gives back what it would have ended", () => {
    expect(sketch([present, plan, told("norvik", 30, { ends: true })]).norvik).toBe("10-");
    const dropped = told("pellam", 30, { validUntil: 30, ends: true });
    expect(sketch([present, plan, dropped])).toEqual({ norvik: "10-", pellam: "100-100>null" });
  });

  test("can move to another day", () => {
    expect(sketch([present, plan, told("pellam", 30, { validAt: 150 })]).norvik).toBe("10-150>pellam");
    expect(sketch([present, plan, told("pellam", 30, { validAt: 50 })]).norvik).toBe("10-50>pellam");
  });
});

describe("an end date", () => {
  test("closes the same claim's open telling", () => {
    expect(sketch([told("a", 10), told("a", 30, { validUntil: 20 })]).a).toBe("10-20");
  });

  test("leaves one said after that date, unless it is an ending", () => {
    expect(sketch([told("a", 25), told("a", 30, { validUntil: 20 })]).a).toBe("20-20 25-");
    expect(sketch([told("a", 25), told("a", 30, { validUntil: 20, ends: true })]).a).toBe("20-20");
  });

  test("of an earlier stay leaves a return open", () => {
    const stays = [told("a", 10), told("b", 20), told("a", 30)];
    expect(sketch([...stays, told("a", 40, { validUntil: 18, ends: true })]).a).toBe("10-18>b 30-");
  });

  test("in the future outlasts a mere repeat", () => {
    expect(sketch([told("a", 10, { validUntil: 100 }), told("a", 20)]).a).toBe("10-100");
  });

  test("does not bring back what the claim had superseded", () => {
    const timeline = sketch([told("a", 10), told("b", 20), told("b", 30, { validUntil: 30, ends: true })]);
    expect(timeline).toEqual({ a: "10-20>b", b: "20-30" });
  });
});

describe("a conflict that the judge names", () => {
  test("counts for the same object, for an ending, and for two one-value predicates", () => {
    expect(sketch([told("a", 1), told("b", 2)], judged("a", "b", "object")).a).toBe("1-2>b");
    expect(sketch([told("a", 1), told("b", 2, { ends: true })], judged("a", "b", "none")).a).toBe("1-2>b");
    expect(sketch([told("a", 1), told("b", 2)], { ...judged("a", "b", "type"), slotOf: (id) => `slot ${id}` }).a).toBe(
      "1-2>b",
    );
  });

  test("counts for nothing else", () => {
    expect(sketch([told("a", 1), told("b", 2)], judged("a", "b", "word")).a).toBe("1-");
    expect(sketch([told("a", 1), told("b", 2)], { ...judged("a", "b", "none"), slotOf: (id) => `slot ${id}` }).a).toBe(
      "1-",
    );
    expect(sketch([told("a", 1, { ends: true }), told("b", 2)], judged("a", "b", "type")).a).toBe("1-");
  });

  test("lets a habit that was given up be taken up again", () => {
    const tellings = [told("smokes", 1), told("quit", 2, { ends: true }), told("smokes", 3)];
    expect(sketch(tellings, judged("quit", "smokes", "word"))).toEqual({ smokes: "1-2>quit 3-", quit: "2-3>smokes" });
  });

  test("with a finished event ends for good what ran up to it", () => {
    const resigned = told("resigned", 30, { validAt: 20, validUntil: 21, ends: true });
    expect(sketch([told("works", 10), resigned], judged("resigned", "works", "object")).works).toBe("10-20>resigned");
  });
});

describe("for any tellings", () => {
  const time = fc.integer({ min: 0, max: 12 });
  const telling = fc
    .record({
      factId: fc.constantFrom("a", "b", "c"),
      saidAt: time,
      validAt: fc.option(time, { freq: 2 }),
      validUntil: fc.oneof(fc.constant(null), fc.constant(null), time),
      ends: fc.boolean(),
      confidence: fc.constantFrom(1, 1, 1, 0.2),
    })
    .filter(({ validAt, validUntil }) => validAt === null || validUntil === null || validAt <= validUntil)
    .map((fields) => told(fields.factId, fields.saidAt, fields));
  const tellings = fc.array(telling, { maxLength: 9 });
  const options = { seed: 7, numRuns: 1000 };

  test("the order in which they are listed changes nothing", () => {
    const reordered = tellings.chain((all) =>
      fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
    );
    fc.assert(
      fc.property(reordered, ([all, shuffled]) => {
        expect(sketch(shuffled)).toEqual(sketch(all));
      }),
      options,
    );
  });

  test("nor does it with kinds, voided tellings and replacements, and each fact keeps a span", () => {
    const more = fc.record({
      kind: fc.constantFrom(null, "state", "event", "plan", "instruction"),
      voids: fc.constantFrom(null, null, null, "cancelled", "corrected", "replaced"),
      exclusive: fc.constantFrom(null, true, false),
    });
    const mixed = fc.array(
      fc.tuple(telling, more).map((parts) => Object.assign({}, ...parts)),
      { maxLength: 9 },
    );
    const reordered = mixed.chain((all) =>
      fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
    );
    fc.assert(
      fc.property(reordered, time, fc.boolean(), ([all, shuffled], saidUntil, isSlot) => {
        const verdicts = ["b", "c"].map((otherFactId) => ({
          factId: "a",
          otherFactId,
          conflict: true,
          kinship: "none",
          saidUntil,
        }));
        const slotOf = () => (isSlot ? "slot" : null);
        const timeline = draw(all, { verdicts, slotOf });
        expect(draw(shuffled, { verdicts: verdicts.toReversed(), slotOf })).toEqual(timeline);
        for (const { spans } of timeline.values()) expect(spans.length).toBeGreaterThan(0);
      }),
      options,
    );
  });

  test("each fact has a span, no two of its spans start together, and no two firm values hold at once", () => {
    fc.assert(
      fc.property(tellings, (all) => {
        const timeline = [...draw(all).values()];
        for (const { spans } of timeline) {
          expect(spans.length).toBeGreaterThan(0);
          expect(new Set(spans.map((span) => span.from)).size).toBe(spans.length);
        }
        const firm = timeline.filter(({ confidence }) => confidence >= 0.5).flatMap(({ spans }) => spans);
        for (let at = 0; at <= 13; at++) {
          expect(firm.filter(({ from, until }) => from <= at && at < until).length).toBeLessThanOrEqual(1);
        }
      }),
      options,
    );
  });

  test("a firm last word about the present holds when it is said", () => {
    fc.assert(
      fc.property(tellings, fc.constantFrom("a", "b", "c"), (all, factId) => {
        const earlier = all.filter((each) => each.saidAt < 8);
        const { spans } = draw([...earlier, told(factId, 8)]).get(factId);
        expect(spans.some(({ from, until }) => from <= 8 && 8 < until)).toBe(true);
      }),
      options,
    );
  });
});
