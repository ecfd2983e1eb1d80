import type { EntityType } from "@/contract/facts";
import type { Stretch } from "@/memory/core/text/sentences";

/** A subject or an object, as a statement names it. */
export interface Mention {
  name: string;
  /** Makes an object an entity. A subject other than `user` is always one: a known one of that name, or a person. */
  type?: EntityType | null;
  /** A known entity that this is another name for. Ignored if it is not the dataset's, or differs in a number. */
  entityId?: string | null;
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
  confidence: number;
  saidAt: Date;
  /** Minutes east of UTC, on the clock that its dates were read from. */
  utcOffset: number;
  /** The dates that the words give, if any. A claim that is over has a `validUntil`, even if only `saidAt`. */
  validAt: Date | null;
  validUntil: Date | null;
  /** Whether the predicate holds one value at a time. */
  exclusive: boolean;
  /** Whether the words say that something ended: this claim ("I left Norvik") or another ("I quit smoking"). */
  ends: boolean;
  source: Source | null;
  pinned?: boolean;
  /** Orders statements without a source that were said at one instant. */
  order?: { sequence: number; position: number };
}

/** Where a quote stands in its message's spoken text. */
export function quotedStretch({ quote, quoteStart }: { quote: string | null; quoteStart: number | null }): Stretch {
  return { start: quoteStart ?? 0, end: (quoteStart ?? 0) + (quote?.length ?? 0) };
}
