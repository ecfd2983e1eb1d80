type CharacterClass = "lower" | "upper" | "digit" | "space" | "mark" | "alphabet" | "wide" | "surrogate";

/** Tokens for the character that opens a run of its class, and for each one that continues it. */
const COSTS: Record<CharacterClass, { first: number; next: number }> = {
  lower: { first: 0.95, next: 0.04 },
  upper: { first: 0.4, next: 0.55 },
  digit: { first: 1.5, next: 0.35 },
  space: { first: 0.05, next: 0.12 },
  mark: { first: 0.75, next: 0.17 },
  alphabet: { first: 1, next: 0.45 },
  wide: { first: 1.2, next: 1.1 },
  surrogate: { first: 1.5, next: 1.5 },
};

/** Letters and digits that run on past this length are no word but a hash or base64, which split into short tokens. */
const LONGEST_WORD = 16;
const SCRAMBLED_COST = 0.85;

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
 * One pass over the characters, close on prose and erring high on code, JSON, base64 and CJK. Names, made-up words and
 * rare scripts can cost more, so a hard limit needs `countTokens`.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let previous: CharacterClass | null = null;
  let wordLength = 0;
  for (let index = 0; index < text.length; index++) {
    const current = classOf(text.charCodeAt(index));
    wordLength = current === "lower" || current === "upper" || current === "digit" ? wordLength + 1 : 0;
    if (wordLength > LONGEST_WORD) tokens += SCRAMBLED_COST;
    else tokens += current === previous ? COSTS[current].next : COSTS[current].first;
    previous = current;
  }
  return Math.ceil(tokens);
}
