import { endOf, isPlan, startOf } from "./said-order";
import type { Rival, TimelineBuilder } from "./timeline-builder";
import type { Cut, Interval, Span, Telling, TimeRange } from "./types";

/** A range with each end on the clock that the telling gave it on. Its end date may begin a range, as well as end one. */
function rangeIn({ validUntil, utcOffset, untilOffset }: Telling, from: number, until: number): TimeRange {
  const offsetAt = (time: number): number => (time === validUntil ? (untilOffset ?? utcOffset) : utcOffset);
  return { from, until, utcOffset: offsetAt(from), untilOffset: offsetAt(until), cut: null };
}

/**
 * Applies a telling on top of all that was said before it. A fact is firm if its confidence reaches `minConfidence`.
 * Only a firm fact takes time from others, or leaves room for a plan.
 */
export function applyTelling(builder: TimelineBuilder, telling: Telling, isFirm: (factId: string) => boolean): void {
  const firm = isFirm(telling.factId);
  if (telling.kind === "event") {
    applyEvent(builder, telling, firm);
    return;
  }
  const from = startOf(telling);
  const calledOff = telling.validUntil === null ? reschedule(builder, telling) : closeOwn(builder, telling);
  if (firm) endOthers(builder, telling);

  if (from === endOf(telling)) {
    if (!calledOff) applyEnd(builder, telling, firm);
    return;
  }
  const additive = builder.isAdditive(telling);
  for (const range of rangesOf(builder, telling, isFirm)) {
    const rivals = firm ? builder.rivals(telling, range.from, range.until) : [];
    for (const rival of rivals) supersede(builder, rival, telling, range);
    join(builder, telling, range, additive);
  }
}

/** An event that a statement named as a cause, as "Miso died" is of "has a cat, Miso", ends that fact for good. */
function applyEvent(builder: TimelineBuilder, telling: Telling, firm: boolean): void {
  const { factId } = telling;
  const from = startOf(telling);
  builder.events.set(factId, { factId, kind: "event", ...rangeIn(telling, from, endOf(telling)) });
  for (const rival of firm ? builder.judgedRivals(telling, from, Infinity) : []) {
    supersede(builder, rival, telling, rangeIn(telling, from, Infinity));
  }
}

/** A telling of which only the end is known. */
function applyEnd(builder: TimelineBuilder, telling: Telling, firm: boolean): void {
  const { factId, saidAt } = telling;
  const at = endOf(telling);
  const point: Span = { factId, kind: telling.kind ?? "state", ...rangeIn(telling, at, at) };
  const plans = (firm && telling.ends && at <= saidAt ? builder.judgedRivals(telling, at, Infinity) : []).filter(
    ({ interval, reason }) => reason === "same_object" && interval.kind === "plan",
  );
  for (const { interval } of plans) {
    builder.remove(interval);
    builder.displace(interval, telling, { by: null, reason: "cancelled" });
    point.cut = { by: null, reason: "cancelled", at: saidAt };
    point.untilOffset = telling.utcOffset;
  }
  // "I used to work at Norvik" adds nothing to knowing that the job ended in June.
  const isUndated = telling.validAt === null && (at === saidAt || telling.validUntilPrecision === "unknown");
  const isKnown = builder.track(factId).all().length > 0 || builder.points.some((other) => other.factId === factId);
  if (!isUndated || !isKnown) builder.points.push(point);
}

/**
 * The time that a telling claims. "I work at Norvik" only says how things stand, so it stops where a planned new job
 * begins.
 */
function rangesOf(builder: TimelineBuilder, telling: Telling, isFirm: (factId: string) => boolean): TimeRange[] {
  const { factId, saidAt } = telling;
  const whole = rangeIn(telling, startOf(telling), endOf(telling));
  if (telling.ends || telling.validUntil !== null) return [whole];

  const repeated = builder.track(factId).at(Math.max(whole.from, saidAt));
  if (repeated) return [{ ...whole, until: repeated.until, untilOffset: repeated.untilOffset }];
  if (isPlan(telling) || !isFirm(factId)) return [whole];

  const ahead = builder.rivals(telling, saidAt, Infinity).filter(({ interval }) => isFirm(interval.factId));
  const changesPresent = ahead.some(({ interval }) => interval.from <= saidAt);
  return changesPresent ? [whole] : around(ahead, whole);
}

/** What these plans leave free of a range that has no end. */
function around(plans: Rival[], whole: TimeRange): TimeRange[] {
  const ranges: TimeRange[] = [];
  let rest = whole;
  for (const { interval, reason } of plans.toSorted((a, b) => a.interval.from - b.interval.from)) {
    const cut = { by: interval.factId, reason, at: interval.from };
    if (rest.from < interval.from) ranges.push({ ...rest, until: interval.from, untilOffset: interval.utcOffset, cut });
    if (rest.from < interval.until) rest = { ...rest, from: interval.until, utcOffset: interval.untilOffset };
  }
  return rest.from === Infinity ? ranges : [...ranges, rest];
}

function supersede(builder: TimelineBuilder, { interval, reason }: Rival, by: Telling, taken: TimeRange): void {
  const cut: Cut = { by: by.factId, reason, at: Math.max(taken.from, by.saidAt) };
  if (!builder.erase(interval, { ...taken, cut })) builder.displace(interval, by, cut);
}

/** Adds a range to its fact, as one interval with those that it touches. */
function join(builder: TimelineBuilder, telling: Telling, range: TimeRange, additive: boolean): void {
  const { factId, saidAt, ends } = telling;
  const kind = telling.kind ?? "state";
  const joined: Interval = { ...range, factId, kind, saidAt, ends, additive, begun: range.from };
  for (const interval of builder.track(factId).overlapping(range.from - 1, range.until + 1)) {
    builder.remove(interval);
    if (interval.from <= joined.from) Object.assign(joined, { from: interval.from, utcOffset: interval.utcOffset });
    const { until, untilOffset, cut } = interval;
    if (until >= joined.until) Object.assign(joined, { until, untilOffset, cut });
    joined.begun = Math.min(joined.begun, interval.begun);
    joined.ends ||= interval.ends;
    // Telling a plan again once its day has come confirms it, and a plan to go on as before leaves a state a state.
    const confirms = interval.kind === "plan" && range.from <= saidAt;
    if (telling.kind === null ? !confirms : telling.kind === "plan") joined.kind = interval.kind;
  }
  builder.add(joined);
}

/** A plan that is told again with a later day has moved. Says whether one did. */
function reschedule(builder: TimelineBuilder, telling: Telling): boolean {
  const plan = isPlan(telling) && builder.track(telling.factId).at(startOf(telling) - 1);
  if (!plan || (plan.begun <= telling.saidAt && plan.kind !== "plan") || plan.until <= startOf(telling)) return false;
  builder.remove(plan);
  builder.calledOff.push({ plan, by: telling });
  return true;
}

/**
 * Applies a telling's end date to its own fact's intervals. An interval that was told after that date, or that begins
 * after it, may be a return to the same value, and is closed only if the telling says that it `ends`. Returns whether a
 * plan was called off.
 */
function closeOwn(builder: TimelineBuilder, telling: Telling): boolean {
  const end = endOf(telling);
  const track = builder.track(telling.factId);
  const ranUntilThen = track.at(end - 1) !== undefined;
  let calledOff = false;
  for (const interval of track.overlapping(end, Infinity)) {
    const closes = interval.begun <= end ? telling.ends || interval.saidAt <= end : telling.ends && !ranUntilThen;
    if (!closes) continue;
    const cut = interval.cut && interval.cut.at <= telling.saidAt ? interval.cut : null;
    const remains = builder.erase(interval, { ...rangeIn(telling, end, Infinity), cut });
    if (remains || interval.begun <= telling.saidAt || end > telling.saidAt) continue;
    builder.displace(interval, telling, { by: null, reason: "ending" });
    calledOff = true;
  }
  return calledOff;
}

/** An ending that is itself a finished event, such as "resigned on 1 March", still ends for good what ran up to it. */
function endOthers(builder: TimelineBuilder, telling: Telling): void {
  const { validAt, validUntil } = telling;
  if (!telling.ends || validAt === null || validUntil === null) return;
  for (const rival of builder.rivals(telling, validAt, validAt + 1)) {
    if (rival.reason === "one_value" || rival.interval.saidAt > validUntil) continue;
    supersede(builder, rival, telling, rangeIn(telling, validAt, Infinity));
  }
}
