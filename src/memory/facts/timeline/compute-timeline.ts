import type { DatePrecision } from "@/contract/facts";
import { groupBy } from "@/contract/group-by";
import { applyTelling } from "./apply-telling";
import { bySaidOrder, isPlan, precedes, startOf } from "./said-order";
import { TimelineBuilder } from "./timeline-builder";
import type { Evidence, Span, Telling } from "./types";

export interface FactTimeline {
  /** The highest that it was told with. */
  confidence: number;
  /** The last sentence that it was told in. */
  text: string | null;
  /** In order of time, and never empty. */
  spans: (Span & { fromPrecision: DatePrecision; untilPrecision: DatePrecision })[];
}

/**
 * When each fact held: a pure function of tellings and verdicts, so the order of their arrival cannot change it.
 * Tellings are applied in the order they were said, and a later one takes the overlap from those it conflicts with.
 *
 * For example, "I live in Bristol" in March gives Bristol from March on. "We move to Edinburgh in August", with a
 * verdict that it replaces Bristol, ends Bristol in August and gives Edinburgh the rest. "The move fell through" in
 * June voids the plan's telling, so only Bristol's is applied, and Edinburgh is left as a cancelled span of no length.
 */
export function computeTimeline(evidence: Evidence): Map<string, FactTimeline> {
  const { verdicts, minConfidence } = evidence;
  const confidences = new Map<string, number>();
  for (const { factId, confidence } of evidence.tellings) {
    confidences.set(factId, Math.max(confidence, confidences.get(factId) ?? 0));
  }
  const isFirm = (factId: string): boolean => (confidences.get(factId) ?? 0) >= minConfidence;
  // A firm fact's low-confidence tellings are left out. One of them could otherwise bring the fact back beside its
  // successor, at the fact's high confidence.
  const counted = evidence.tellings
    .filter((telling) => telling.confidence >= minConfidence || !isFirm(telling.factId))
    .sort(bySaidOrder);
  const byFact = groupBy(counted, (telling) => telling.factId);
  const unvoided = new Set([...byFact.values()].flatMap(unvoidedTellings));
  const tellings = counted.filter((telling) => unvoided.has(telling));
  // A plan with no day never takes effect.
  const undated = new Set(tellings.filter(isUndatedPlan).map((telling) => telling.factId));
  const claims = evidence.claims.map((claim) => (undated.has(claim.id) ? { ...claim, oneValueSlot: null } : claim));

  function applied(some: Telling[]): TimelineBuilder {
    const builder = new TimelineBuilder(claims, verdicts);
    for (const telling of some) applyTelling(builder, telling, isFirm);
    return builder;
  }

  // A plan that was called off must give back what it took, so the timeline is applied again without it.
  const draft = applied(tellings);
  const dropped = droppedPlans(draft, tellings);
  const builder = dropped.size === 0 ? draft : applied(tellings.filter((telling) => !dropped.has(telling)));

  const points = groupBy(builder.points, (point) => point.factId);
  const draftPoints = groupBy(draft.points, (point) => point.factId);
  const timeline = new Map<string, FactTimeline>();
  for (const [factId, confidence] of confidences) {
    const told = byFact.get(factId) ?? [];
    const held = spansOf(builder, factId, points.get(factId) ?? []);
    const lastDisplaced = (points.get(factId) ?? draftPoints.get(factId) ?? []).slice(-1);
    const spans = [held, lastDisplaced].find((some) => some.length > 0) ?? voidedSpan(told, evidence);
    const text = told.findLast((telling) => telling.text !== null)?.text ?? null;
    timeline.set(factId, { confidence, text, spans: spans.map((span) => withPrecision(span, byFact)) });
  }
  return timeline;
}

function isUndatedPlan({ kind, validAtPrecision }: Telling): boolean {
  return kind === "plan" && validAtPrecision === "unknown";
}

/** One fact's tellings, less those that later words voided. A plan that is told as an event has become that event. */
function unvoidedTellings(told: Telling[]): Telling[] {
  const voiding = told.filter(({ voids }) => voids !== null);
  const isVoided = (telling: Telling): boolean =>
    voiding.some((later) => precedes(telling, later) && (later.voids === "corrected" || isPlan(telling)));
  const unvoided = told.filter((telling) => telling.voids === null && !isVoided(telling));
  const events = unvoided.filter(({ kind }) => kind === "event");
  return events.length > 0 ? events : unvoided;
}

/** All that is left of a fact that never held: where it would have begun, and why it did not. */
function voidedSpan(told: Telling[], { verdicts }: Evidence): Span[] {
  const voiding = told.findLast(({ voids }) => voids !== null);
  if (!voiding?.voids) return [];
  const { factId, saidAt, voids: reason } = voiding;
  const claimed = told.findLast(({ voids }) => voids === null) ?? voiding;
  const [by = null] = verdicts
    .filter(({ conflict, saidUntil }) => conflict && saidUntil === saidAt)
    .flatMap((pair) => (pair.factId === factId ? pair.otherFactId : pair.otherFactId === factId ? pair.factId : []))
    .sort();
  const from = startOf(claimed);
  const { kind, utcOffset } = claimed;
  const cut = { by, reason, at: saidAt };
  return [{ factId, kind: kind ?? "state", from, until: from, utcOffset, untilOffset: voiding.utcOffset, cut }];
}

/** Each end of a span has the precision (day, month or year) of the telling that set it. */
function withPrecision(span: Span, byFact: Map<string, Telling[]>): FactTimeline["spans"][number] {
  const own = byFact.get(span.factId) ?? [];
  const began = own.findLast((telling) => telling.voids === null && startOf(telling) === span.from);
  const ended = own.findLast(({ validUntil }) => validUntil === span.until);
  const successor = byFact.get(span.cut?.by ?? "")?.findLast((telling) => startOf(telling) === span.until);
  return {
    ...span,
    fromPrecision: began?.validAtPrecision ?? "day",
    untilPrecision: successor?.validAtPrecision ?? ended?.validUntilPrecision ?? "day",
  };
}

function droppedPlans(builder: TimelineBuilder, tellings: Telling[]): Set<Telling> {
  const plans = groupBy(tellings.filter(isPlan), (telling) => telling.factId);
  const dropped = new Set<Telling>();
  for (const { plan, by } of builder.calledOff) {
    // Without its plan, the word that called it off would read as the end of something that once held.
    if (by.factId === plan.factId && startOf(by) === by.validUntil) dropped.add(by);
    for (const telling of plans.get(plan.factId) ?? []) {
      const start = startOf(telling);
      if (start >= plan.begun && start < plan.until && bySaidOrder(telling, by) < 0) dropped.add(telling);
    }
  }
  return dropped;
}

/** A fact's intervals, and the ends that were told of it where no interval accounts for them. */
function spansOf(builder: TimelineBuilder, factId: string, points: Span[]): Span[] {
  const event = builder.events.get(factId);
  if (event) return [event];
  const track = builder.track(factId);
  const ends = points.filter(({ from, cut }) => cut === null && track.overlapping(from - 1, from + 1).length === 0);
  const distinctEnds = new Map(ends.map((point) => [point.from, point]));
  return [...track.all(), ...distinctEnds.values()].sort((a, b) => a.from - b.from);
}
