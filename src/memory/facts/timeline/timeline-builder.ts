import type { SupersessionReason } from "@/contract/facts";
import { addToGroup } from "@/contract/group-by";
import { Track } from "./track";
import type { Cut, Interval, Span, Telling, TimelineFact, TimeRange, Verdict } from "./types";

export interface Rival {
  interval: Interval;
  reason: SupersessionReason;
}

/** The timeline so far, and which of its intervals a telling conflicts with. */
export class TimelineBuilder {
  /** Spans of no length: what was displaced before it began, or is known only by its end. */
  readonly points: Span[] = [];
  /** Events, by fact. They lie on no track, since nothing takes time from what happened. */
  readonly events = new Map<string, Span>();
  /** Each plan that was dropped before its day came, with the telling that dropped it. */
  readonly calledOff: { plan: Interval; by: Telling }[] = [];

  private readonly tracks = new Map<string, Track>();
  private readonly slots: Map<string, string | null>;
  private readonly conflicts = new Map<string, (Verdict & { otherId: string })[]>();
  private readonly compatible = new Set<string>();

  constructor(claims: TimelineFact[], verdicts: Verdict[]) {
    this.slots = new Map(claims.map((claim) => [claim.id, claim.oneValueSlot]));
    for (const verdict of verdicts) {
      const { factId, otherFactId, conflict } = verdict;
      if (!conflict) {
        this.compatible.add(factId + otherFactId).add(otherFactId + factId);
      } else {
        addToGroup(this.conflicts, factId, { ...verdict, otherId: otherFactId });
        addToGroup(this.conflicts, otherFactId, { ...verdict, otherId: factId });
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
    const inSlot = this.slotRivals(telling, from, until);
    const judged = this.judgedRivals(telling, from, until).filter(({ interval }) => !inSlot.includes(interval));
    return [...inSlot.map((interval): Rival => ({ interval, reason: "one_value" })), ...judged];
  }

  judgedRivals(telling: Telling, from: number, until: number): Rival[] {
    return (this.conflicts.get(telling.factId) ?? []).flatMap((verdict) =>
      this.track(verdict.otherId)
        .overlapping(from, until)
        .flatMap((interval) => {
          const reason = this.possibleConflict(telling, interval, verdict);
          return reason ? [{ interval, reason }] : [];
        }),
    );
  }

  /** Whether a telling holds beside its slot's other values. If it does not say, it inherits that from its fact. */
  isAdditive({ factId, exclusive, saidAt }: Telling): boolean {
    return exclusive === null ? this.track(factId).at(saidAt)?.additive === true : !exclusive;
  }

  /** A value that was added beside the others ends none of them, and yields only to one that is said to be the only. */
  private slotRivals(telling: Telling, from: number, until: number): Interval[] {
    const { factId, exclusive } = telling;
    const slot = this.slots.get(factId);
    if (!slot || this.isAdditive(telling)) return [];
    return this.track(slot)
      .overlapping(from, until)
      .filter((interval) => interval.factId !== factId && !this.compatible.has(factId + interval.factId))
      .filter((interval) => exclusive || !interval.additive);
  }

  /** Takes a stretch of time out of an interval, and says whether any of the interval is left. */
  erase(interval: Interval, { from, until, utcOffset, untilOffset, cut }: TimeRange): boolean {
    this.remove(interval);
    if (interval.from < from) this.add({ ...interval, until: from, untilOffset: utcOffset, cut });
    if (until < interval.until) this.add({ ...interval, from: until, utcOffset: untilOffset });
    return interval.from < from || until < interval.until;
  }

  /** Notes that nothing is left of an interval. */
  displace(interval: Interval, by: Telling, cut: Omit<Cut, "at">): void {
    this.points.push({ ...interval, until: interval.from, untilOffset: by.utcOffset, cut: { ...cut, at: by.saidAt } });
    if (by.saidAt < interval.begun) this.calledOff.push({ plan: interval, by });
  }

  /**
   * Why a verdict makes this telling supersede the interval, or null if it does not. A model can be wrong, so a verdict
   * with no `saidUntil` counts only between claims that could conflict at all.
   */
  private possibleConflict(telling: Telling, interval: Interval, verdict: Verdict): SupersessionReason | null {
    const { kinship, saidUntil } = verdict;
    // A plan that is told again for another day still replaces the same thing.
    if (saidUntil !== null) return telling.saidAt <= saidUntil || telling.kind === "plan" ? "replaced" : null;
    if (telling.kind === "plan" || telling.kind === "event") return null;
    if (kinship === "object") return "same_object";
    const [slot, otherSlot] = [this.slots.get(telling.factId), this.slots.get(interval.factId)];
    if (slot && slot === otherSlot) return null;
    if (kinship !== "none" && slot && otherSlot) return "one_value";
    // "I smoke again" ends "I quit smoking", but an old ending must not make its fact yield to anything at all.
    return telling.ends || (interval.ends && kinship === "word") ? "ending" : null;
  }

  private tracksOf({ factId }: Interval): Track[] {
    const slot = this.slots.get(factId);
    return slot ? [this.track(factId), this.track(slot)] : [this.track(factId)];
  }
}
