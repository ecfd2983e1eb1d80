import type { DatePrecision, EntityType, FactKind, VoidReason } from "@/contract/facts";
import type { Stretch } from "@/memory/core/text/sentences";

/** A subject or an object, as a statement names it. */
export interface Mention {
  name: string;
  /** Makes an object an entity. A subject other than `user` is always one: a known one of that name, or a person. */
  type?: EntityType | null;
  /** A known entity that this is another name for. Ignored if it is not the dataset's, or differs in a number. */
  entityId?: string | null;
  /** The type of a subject that no known entity has the name of. */
  typeIfNew?: EntityType | null;
  /** Other names for the entity. One that already names an entity is passed over. */
  aliases?: string[];
}

export interface Source {
  messageId: string;
  /** The message's sequence number in its thread. */
  sequence: number;
  /** A slice of the message's spoken text, and where it starts. Null if none of the message may be remembered. */
  quote: string | null;
  quoteStart: number;
}

/** One thing that was said, ready to be learnt. */
export interface Statement {
  subject: Mention;
  predicate: string;
  object: Mention;
  scope: string;
  /** See `occasionOf`. */
  occasion?: string;
  /** Without one, a new fact is a state and a known one keeps its kind. */
  kind?: FactKind;
  text?: string;
  confidence: number;
  saidAt: Date;
  /** Minutes east of UTC, on the clock that its dates were read from. */
  utcOffset: number;
  /** The clock of `validUntil`, if that has one of its own. */
  untilOffset?: number;
  /** The dates that the words give, if any. A claim that is over has a `validUntil`, even if only `saidAt`. */
  validAt: Date | null;
  validUntil: Date | null;
  validAtPrecision?: DatePrecision;
  validUntilPrecision?: DatePrecision;
  /** True if the slot holds one value at a time, and false if this value holds beside the others. */
  exclusive?: boolean;
  /** A model's opinion that there is one value at a time. It brings the others before the judge, and retires none. */
  oneValue?: boolean;
  /** Set if the words say that the claim never held. */
  voids?: VoidReason;
  /** Whether the words say that something ended: this claim ("I left Norvik") or another ("I quit smoking"). */
  ends: boolean;
  source: Source | null;
  pinned?: boolean;
  sensitive?: boolean;
  inProfile?: boolean;
  metadata?: Record<string, unknown>;
  /** Orders statements without a source that were said at one instant. */
  order?: { sequence: number; position: number };
}

/** Where a quote stands in its message's spoken text. */
export function quotedStretch({ quote, quoteStart }: { quote: string | null; quoteStart: number | null }): Stretch {
  return { start: quoteStart ?? 0, end: (quoteStart ?? 0) + (quote?.length ?? 0) };
}
