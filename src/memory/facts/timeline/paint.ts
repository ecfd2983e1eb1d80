import type { Canvas, Rival } from "./canvas";
import { endOf, isPlan, startOf } from "./said-order";
import type { Cut, Span, Stroke, Telling } from "./types";

type Stretch = Pick<Span, "from" | "until" | "cut">;

/** Lays a telling over all that was said before it. Only a firm fact takes time from others, or yields to a plan. */
export function paint(canvas: Canvas, telling: Telling, isFirm: (factId: string) => boolean): void {
  const firm = isFirm(telling.factId);
  const from = startOf(telling);
  const calledOff = telling.validUntil === null ? reschedule(canvas, telling) : closeOwn(canvas, telling);
  if (firm) endOthers(canvas, telling);

  if (from === endOf(telling)) {
    const { factId, utcOffset } = telling;
    if (!calledOff) canvas.points.push({ factId, from, until: from, utcOffset, cut: null });
    return;
  }
  for (const stretch of stretchesOf(canvas, telling, isFirm)) {
    const rivals = firm ? canvas.rivals(telling, stretch.from, stretch.until) : [];
    for (const rival of rivals) supersede(canvas, rival, telling, stretch);
    join(canvas, telling, stretch);
  }
}

/** The time that a telling claims. Saying how things stand, with no word of a change, leaves plans in place. */
function stretchesOf(canvas: Canvas, telling: Telling, isFirm: (factId: string) => boolean): Stretch[] {
  const { factId, saidAt } = telling;
  const whole = { from: startOf(telling), until: endOf(telling), cut: null };
  if (telling.ends || telling.validUntil !== null) return [whole];

  const repeated = canvas.track(factId).at(Math.max(whole.from, saidAt));
  if (repeated) return [{ ...whole, until: repeated.until }];
  if (isPlan(telling) || !isFirm(factId)) return [whole];

  const ahead = canvas.rivals(telling, saidAt, Infinity).filter(({ stroke }) => isFirm(stroke.factId));
  const changesPresent = ahead.some(({ stroke }) => stroke.from <= saidAt);
  return changesPresent ? [whole] : around(ahead, whole.from);
}

function around(plans: Rival[], start: number): Stretch[] {
  const stretches: Stretch[] = [];
  let from = start;
  for (const { stroke, reason } of plans.toSorted((a, b) => a.stroke.from - b.stroke.from)) {
    const cut = { by: stroke.factId, reason, at: stroke.from };
    if (from < stroke.from) stretches.push({ from, until: stroke.from, cut });
    from = Math.max(from, stroke.until);
  }
  return from === Infinity ? stretches : [...stretches, { from, until: Infinity, cut: null }];
}

function supersede(canvas: Canvas, { stroke, reason }: Rival, by: Telling, taken: Omit<Stretch, "cut">): void {
  const cut: Cut = { by: by.factId, reason, at: Math.max(taken.from, by.saidAt) };
  if (!canvas.erase(stroke, { ...taken, cut })) canvas.displace(stroke, by, cut);
}

/** Adds a stretch to its fact, as one stroke with those that it touches. */
function join(canvas: Canvas, { factId, saidAt, utcOffset, ends }: Telling, stretch: Stretch): void {
  const joined: Stroke = { ...stretch, factId, saidAt, utcOffset, ends, begun: stretch.from };
  for (const stroke of canvas.track(factId).overlapping(stretch.from - 1, stretch.until + 1)) {
    canvas.remove(stroke);
    if (stroke.from <= joined.from) Object.assign(joined, { from: stroke.from, utcOffset: stroke.utcOffset });
    if (stroke.until >= joined.until) Object.assign(joined, { until: stroke.until, cut: stroke.cut });
    joined.begun = Math.min(joined.begun, stroke.begun);
    joined.ends ||= stroke.ends;
  }
  canvas.add(joined);
}

/** A plan that is told again with a later day has moved. Says whether one did. */
function reschedule(canvas: Canvas, telling: Telling): boolean {
  const plan = isPlan(telling) && canvas.track(telling.factId).at(startOf(telling) - 1);
  if (!plan || plan.begun <= telling.saidAt || plan.until <= startOf(telling)) return false;
  canvas.remove(plan);
  canvas.calledOff.push({ plan, by: telling });
  return true;
}

/**
 * An end date closes what was told of the same claim before. What was told after that date, or begins after it, may
 * be a return, and only an ending closes it. Says whether a plan was called off.
 */
function closeOwn(canvas: Canvas, telling: Telling): boolean {
  const end = endOf(telling);
  const track = canvas.track(telling.factId);
  const ranUntilThen = track.at(end - 1) !== undefined;
  let calledOff = false;
  for (const stroke of track.overlapping(end, Infinity)) {
    const closes = stroke.begun <= end ? telling.ends || stroke.saidAt <= end : telling.ends && !ranUntilThen;
    if (!closes) continue;
    const cut = stroke.cut && stroke.cut.at <= telling.saidAt ? stroke.cut : null;
    const remains = canvas.erase(stroke, { from: end, until: Infinity, cut });
    if (remains || stroke.begun <= telling.saidAt || end > telling.saidAt) continue;
    canvas.displace(stroke, telling, { by: null, reason: "ending" });
    calledOff = true;
  }
  return calledOff;
}

/** An ending that is itself a finished event, such as "resigned on 1 March", still ends for good what ran up to it. */
function endOthers(canvas: Canvas, telling: Telling): void {
  const { validAt, validUntil } = telling;
  if (!telling.ends || validAt === null || validUntil === null) return;
  for (const rival of canvas.rivals(telling, validAt, validAt + 1)) {
    if (rival.reason === "one_value" || rival.stroke.saidAt > validUntil) continue;
    supersede(canvas, rival, telling, { from: validAt, until: Infinity });
  }
}
