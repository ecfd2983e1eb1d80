import { countTokens as countO200k } from "gpt-tokenizer/encoding/o200k_base";

// A user may write "<|endoftext|>", and it is then text like any other.
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

/** The exact `o200k_base` count, at a few megabytes a second. */
export function countTokens(text: string): number {
  return countO200k(text, AS_PLAIN_TEXT);
}

type CharacterClass = "lower" | "upper" | "digit" | "space" | "mark" | "alphabet" | "wide" | "surrogate";

/** Tokens for the character that opens a run of its class, and for each one that continues it. */
const COSTS: Record<CharacterClass, { first: number; next: number }> = {
  lower: { first: 0.95, next: 0.05 },
  upper: { first: 0.7, next: 0.5 },
  digit: { first: 1.6, next: 0.35 },
  space: { first: 0.05, next: 0.12 },
  mark: { first: 0.85, next: 0.2 },
  alphabet: { first: 1, next: 0.45 },
  wide: { first: 1.2, next: 1.1 },
  surrogate: { first: 1.5, next: 1.5 },
};

/** A run of letters this long is no word, and splits into short tokens. */
const LONGEST_WORD = 14;

function classOf(code: number): CharacterClass {
  if (code >= 97 && code <= 122) return "lower";
  if (code === 32) return "space";
  if (code >= 65 && code <= 90) return "upper";
  if (code >= 48 && code <= 57) return "digit";
  if (code < 128) return "mark";
  if (code < 0x800) return "alphabet";
  return code >= 0xd800 && code <= 0xdfff ? "surrogate" : "wide";
}

/**
 * One pass over the characters, erring high on prose, code, JSON, base64 and CJK. Made-up words and rare scripts can
 * cost more, so a hard limit needs `countTokens`.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let previous: CharacterClass | null = null;
  let cost = 0;
  let run = 0;
  for (let index = 0; index < text.length; index++) {
    const current = classOf(text.charCodeAt(index));
    if (current !== previous) {
      tokens += COSTS[current].first;
      cost = COSTS[current].next;
      previous = current;
      run = 1;
    } else {
      run++;
      tokens += current === "lower" && run > LONGEST_WORD ? 0.6 : cost;
    }
  }
  return Math.ceil(tokens);
}
