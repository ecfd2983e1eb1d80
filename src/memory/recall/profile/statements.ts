import { overlaps, type Stretch } from "@/memory/core/text/sentences";
import { CONSTRAINT, ENDED, INSTRUCTION, SENSITIVE, TRAIT } from "@/memory/core/text/traits/traits";
import type { IndexedFact, IndexedMessage, IndexedPassage } from "@/memory/index/items";
import type { Matter } from "./replacement";

/** The kinds of statement that the profile shows without a date. */
export const TIMELESS = INSTRUCTION | TRAIT.name | TRAIT.speaks;

/**
 * How many statements of one kind are read from a message, and how many are live. It is far more than a profile has
 * room for, and bounds the comparisons, which grow with its square.
 */
export const MAX_OF_A_KIND = 100;

interface Stated {
  /** Bits of `TRAIT`. None for a pin or a flagged fact that is of no known kind. */
  traits: number;
  matter: Matter;
  saidAt: number;
}

/** A sentence of the user's, or the clause of it that matters. Offsets are in the message. */
export interface SaidStatement extends Stated, Stretch {
  message: IndexedMessage;
  text: string;
  sentence: Stretch;
  /** Whether it and the statements beside it leave nothing of their sentence untold. */
  coversSentence: boolean;
  needsDay: boolean;
  /** What the words are about, if they are a bare answer or a correction. */
  asked?: string;
}

export interface FactStatement extends Stated {
  fact: IndexedFact;
}

/** Something that belongs in the profile, or that ends something which does. */
export type Statement = SaidStatement | FactStatement;

/** The passages that hold a statement, each with where in it the statement lies. */
export function passagesUnder({ message, start, end }: SaidStatement): { passage: IndexedPassage; at: Stretch }[] {
  return message.passages
    .map((passage) => ({ passage, at: { start: Math.max(0, start - passage.start), end: end - passage.start } }))
    .filter(({ passage, at }) => overlaps(at, { start: 0, end: passage.text.length }));
}

/** Whether words with these traits may be shown for every request. */
export function isShowable(traits: number): boolean {
  if (traits & TRAIT.secret) return false;
  // "Never mention my divorce" is of use only if it is always there.
  if (traits & (INSTRUCTION | TRAIT.withdrawal)) return true;
  return !(traits & SENSITIVE & ~(traits & (CONSTRAINT | ENDED) ? TRAIT.health : 0));
}
