import { groupBy } from "@/contract/group-by";
import { applyTelling } from "./apply-telling";
import { bySaidOrder, isPlan, startOf } from "./said-order";
import { TimelineBuilder } from "./timeline-builder";
import type { Evidence, Span, Telling } from "./types";

export interface FactTimeline {
  /** The highest that it was told with. */
  confidence: number;
  /** In order of time, and never empty. */
  spans: Span[];
}

/**
 * When each fact held: a pure function of tellings and verdicts, so the order of their arrival cannot change it.
 * Tellings are applied in the order they were said, and a later one takes the overlap from those it conflicts with.
 */
export function computeTimeline(evidence: Evidence): Map<string, FactTimeline> {
  const { claims, verdicts, minConfidence } = evidence;
  const confidences = new Map<string, number>();
  for (const { factId, confidence } of evidence.tellings) {
    confidences.set(factId, Math.max(confidence, confidences.get(factId) ?? 0));
  }
  const isFirm = (factId: string): boolean => (confidences.get(factId) ?? 0) >= minConfidence;
  // A hesitant telling of a firm fact would revive it beside its successor, with the firm telling's confidence.
  const tellings = evidence.tellings
    .filter((telling) => telling.confidence >= minConfidence || !isFirm(telling.factId))
    .sort(bySaidOrder);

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
    const spans = spansOf(builder, factId, points.get(factId) ?? []);
    const lastDisplaced = (points.get(factId) ?? draftPoints.get(factId) ?? []).slice(-1);
    timeline.set(factId, { confidence, spans: spans.length > 0 ? spans : lastDisplaced });
  }
  return timeline;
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
  const track = builder.track(factId);
  const ends = points.filter(({ from, cut }) => cut === null && track.overlapping(from - 1, from + 1).length === 0);
  const distinctEnds = new Map(ends.map((point) => [point.from, point]));
  return [...track.all(), ...distinctEnds.values()].sort((a, b) => a.from - b.from);
}
