import { tokenRank } from "@/models/tokens";
import { termOf } from "./keywords";
import { topicWordsOf } from "./languages";

/** A word rarer than this usually names one thing ("Honda") and not a kind of thing ("car"). */
const RARE_RANK = 10_000;

/**
 * A word's approximate rank by frequency, in any language, read from the tokenizer's vocabulary. There a word starts
 * with a space, except in scripts that use none.
 */
export function rankOf(word: string): number {
  return Math.min(tokenRank(` ${word}`), /^[a-z]/.test(word) ? Infinity : tokenRank(word));
}

/** The terms of a text that each name one thing, as "Honda" does. */
export function rareTermsOf(text: string): string[] {
  const rare = topicWordsOf(text).filter(({ word }) => rankOf(word) > RARE_RANK && !/\d/.test(word));
  return [...new Set(rare.map(({ word }) => termOf(word)))];
}
