import { countTokens as countO200k, encode } from "gpt-tokenizer/encoding/o200k_base";

// A user may write "<|endoftext|>", and it is then text like any other.
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

/** The exact `o200k_base` count, at a few megabytes a second. */
export function countTokens(text: string): number {
  return countO200k(text, AS_PLAIN_TEXT);
}

/** The place of `text` in the vocabulary, which is in order of frequency. Infinity if it is more than one token. */
export function tokenRank(text: string): number {
  const [rank = Infinity, ...rest] = encode(text, AS_PLAIN_TEXT);
  return rest.length === 0 ? rank : Infinity;
}
