import type { SupersessionReason } from "@/contract/facts";
import { addToGroup } from "@/contract/group-by";
import { Track } from "./track";
import type { Cut, Interval, Span, Telling, TimelineFact, Verdict } from "./types";

export interface Rival {
  interval: Interval;
  reason: SupersessionReason;
}

/** The timeline so far, and which of its intervals a telling conflicts with. */
export class TimelineBuilder {
  /** Spans of no length: what was displaced before it began, or is known only by its end. */
  readonly points: Span[] = [];
  /** Each plan that was dropped before its day came, with the telling that dropped it. */
  readonly calledOff: { plan: Interval; by: Telling }[] = [];

  private readonly tracks = new Map<string, Track>();
  private readonly slots: Map<string, string | null>;
  private readonly conflicts = new Map<string, { otherId: string; kinship: Verdict["kinship"] }[]>();
  private readonly compatible = new Set<string>();

  constructor(claims: TimelineFact[], verdicts: Verdict[]) {
    this.slots = new Map(claims.map((claim) => [claim.id, claim.oneValueSlot]));
    for (const { factId, otherFactId, conflict, kinship } of verdicts) {
      const slot = this.slots.get(factId);
      if (!conflict) {
        this.compatible.add(factId + otherFactId).add(otherFactId + factId);
      } else if (!slot || slot !== this.slots.get(otherFactId)) {
        addToGroup(this.conflicts, factId, { otherId: otherFactId, kinship });
        addToGroup(this.conflicts, otherFactId, { otherId: factId, kinship });
      }
    }
  }

  /** The intervals of one fact, or of one slot. */
  track(key: string): Track {
    const track = this.tracks.get(key) ?? new Track();
    this.tracks.set(key, track);
    return track;
  }

  add(interval: Interval): void {
    for (const track of this.tracksOf(interval)) track.add(interval);
  }

  remove(interval: Interval): void {
    for (const track of this.tracksOf(interval)) track.remove(interval);
  }

  /** The intervals between two times that cannot hold together with this telling. */
  rivals(telling: Telling, from: number, until: number): Rival[] {
    const { factId } = telling;
    const slot = this.slots.get(factId);
    const rivals = (slot ? this.track(slot).overlapping(from, until) : [])
      .filter((interval) => interval.factId !== factId && !this.compatible.has(factId + interval.factId))
      .map((interval): Rival => ({ interval, reason: "one_value" }));
    for (const { otherId, kinship } of this.conflicts.get(factId) ?? []) {
      for (const interval of this.track(otherId).overlapping(from, until)) {
        const reason = this.possibleConflict(telling, interval, kinship);
        if (reason) rivals.push({ interval, reason });
      }
    }
    return rivals;
  }

  /** Takes a stretch of time out of a interval, and says whether any of the interval is left. */
  erase(interval: Interval, { from, until, cut }: Pick<Span, "from" | "until" | "cut">): boolean {
    this.remove(interval);
    if (interval.from < from) this.add({ ...interval, until: from, cut });
    if (until < interval.until) this.add({ ...interval, from: until });
    return interval.from < from || until < interval.until;
  }

  /** Notes that nothing is left of a interval. */
  displace(interval: Interval, by: Telling, cut: Omit<Cut, "at">): void {
    this.points.push({ ...interval, until: interval.from, cut: { ...cut, at: by.saidAt } });
    if (by.saidAt < interval.begun) this.calledOff.push({ plan: interval, by });
  }

  /** The judge only names conflicts. One counts if the claims are such that they could conflict at all. */
  private possibleConflict(
    telling: Telling,
    interval: Interval,
    kinship: Verdict["kinship"],
  ): SupersessionReason | null {
    if (kinship === "object") return "same_object";
    if (kinship !== "none" && this.slots.get(telling.factId) && this.slots.get(interval.factId)) return "one_value";
    // "I smoke again" ends "I quit smoking", but an old ending must not make its fact yield to anything at all.
    return telling.ends || (interval.ends && kinship === "word") ? "ending" : null;
  }

  private tracksOf({ factId }: Interval): Track[] {
    const slot = this.slots.get(factId);
    return slot ? [this.track(factId), this.track(slot)] : [this.track(factId)];
  }
}
