import type { FactKind, SupersessionReason } from "@/contract/facts";
import type { TellingRow, VerdictRow } from "../rows";

/** Times in this folder are milliseconds since the epoch. */
export interface Telling
  extends Pick<TellingRow, "factId" | "utcOffset" | "sequence" | "position" | "tiebreak" | "ends" | "confidence">,
    Pick<TellingRow, "kind" | "text" | "voids" | "validAtPrecision" | "validUntilPrecision" | "untilOffset"> {
  saidAt: number;
  validAt: number | null;
  validUntil: number | null;
  /** True if it says that its slot holds one value, false if it holds beside the others, and else null. */
  exclusive: boolean | null;
}

export interface TimelineFact {
  id: string;
  /** Shared by the values of one subject's one-value predicate, in one scope. Null if the predicate holds many. */
  oneValueSlot: string | null;
}

export type Verdict = Pick<VerdictRow, "factId" | "otherFactId" | "conflict" | "kinship"> & {
  saidUntil: number | null;
};

/** All that a timeline is a function of. */
export interface Evidence {
  claims: TimelineFact[];
  tellings: Telling[];
  verdicts: Verdict[];
  /** Tellings below it supersede nothing. */
  minConfidence: number;
}

export interface Cut {
  /** The successor. Null where nothing took its place. */
  by: string | null;
  reason: SupersessionReason;
  /** When the cut takes effect: the later of its place on the timeline and when it was said. */
  at: number;
}

export interface Span {
  factId: string;
  kind: FactKind;
  from: number;
  /** Infinite while no end is known. */
  until: number;
  /** The clock on which `from` was given. */
  utcOffset: number;
  /**
   * The clock on which `until` was given, or on which the span was cancelled. Where a successor begins, it is the
   * successor's: a home told at +02:00 gives way to one from 1 June at +03:00, and on its own clock would end on 31 May.
   */
  untilOffset: number;
  cut: Cut | null;
}

export type TimeRange = Omit<Span, "factId" | "kind">;

/** A span, with what the next telling needs to know about those that made it. */
export interface Interval extends Span {
  /** Where it started before another fact took a piece out of it. */
  begun: number;
  /** When it was last told. */
  saidAt: number;
  /** Whether it was told as the end of something else. */
  ends: boolean;
  /** Whether it was told as holding beside its slot's other values. */
  additive: boolean;
}
