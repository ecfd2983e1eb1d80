import type { SupersessionReason } from "@/contract/facts";
import { addToGroup } from "@/contract/group-by";
import { Track } from "./track";
import type { Claim, Cut, Span, Stroke, Telling, Verdict } from "./types";

export interface Rival {
  stroke: Stroke;
  reason: SupersessionReason;
}

/** The timeline so far, and which of its strokes a telling conflicts with. */
export class Canvas {
  /** Spans of no length: what was displaced before it began, or is known only by its end. */
  readonly points: Span[] = [];
  /** Each plan that was dropped before its day came, with the telling that dropped it. */
  readonly calledOff: { plan: Stroke; by: Telling }[] = [];

  private readonly tracks = new Map<string, Track>();
  private readonly slots: Map<string, string | null>;
  private readonly conflicts = new Map<string, { otherId: string; kinship: Verdict["kinship"] }[]>();
  private readonly compatible = new Set<string>();

  constructor(claims: Claim[], verdicts: Verdict[]) {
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

  /** The strokes of one fact, or of one slot. */
  track(key: string): Track {
    const track = this.tracks.get(key) ?? new Track();
    this.tracks.set(key, track);
    return track;
  }

  add(stroke: Stroke): void {
    for (const track of this.tracksOf(stroke)) track.add(stroke);
  }

  remove(stroke: Stroke): void {
    for (const track of this.tracksOf(stroke)) track.remove(stroke);
  }

  /** The strokes between two times that cannot hold together with this telling. */
  rivals(telling: Telling, from: number, until: number): Rival[] {
    const { factId } = telling;
    const slot = this.slots.get(factId);
    const rivals = (slot ? this.track(slot).overlapping(from, until) : [])
      .filter((stroke) => stroke.factId !== factId && !this.compatible.has(factId + stroke.factId))
      .map((stroke): Rival => ({ stroke, reason: "one_value" }));
    for (const { otherId, kinship } of this.conflicts.get(factId) ?? []) {
      for (const stroke of this.track(otherId).overlapping(from, until)) {
        const reason = this.possibleConflict(telling, stroke, kinship);
        if (reason) rivals.push({ stroke, reason });
      }
    }
    return rivals;
  }

  /** Takes a stretch of time out of a stroke, and says whether any of the stroke is left. */
  erase(stroke: Stroke, { from, until, cut }: Pick<Span, "from" | "until" | "cut">): boolean {
    this.remove(stroke);
    if (stroke.from < from) this.add({ ...stroke, until: from, cut });
    if (until < stroke.until) this.add({ ...stroke, from: until });
    return stroke.from < from || until < stroke.until;
  }

  /** Notes that nothing is left of a stroke. */
  displace(stroke: Stroke, by: Telling, cut: Omit<Cut, "at">): void {
    this.points.push({ ...stroke, until: stroke.from, cut: { ...cut, at: by.saidAt } });
    if (by.saidAt < stroke.begun) this.calledOff.push({ plan: stroke, by });
  }

  /** The judge only names conflicts. One counts if the claims are such that they could conflict at all. */
  private possibleConflict(telling: Telling, stroke: Stroke, kinship: Verdict["kinship"]): SupersessionReason | null {
    if (kinship === "object") return "same_object";
    if (kinship !== "none" && this.slots.get(telling.factId) && this.slots.get(stroke.factId)) return "one_value";
    // "I smoke again" ends "I quit smoking", but an old ending must not make its fact yield to anything at all.
    return telling.ends || (stroke.ends && kinship === "word") ? "ending" : null;
  }

  private tracksOf({ factId }: Stroke): Track[] {
    const slot = this.slots.get(factId);
    return slot ? [this.track(factId), this.track(slot)] : [this.track(factId)];
  }
}
