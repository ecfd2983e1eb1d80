import { SKETCH_BITS } from "@/db/schema/passages";
import { CUES } from "./cues";
import { keywordsOf, termOf } from "./keywords";
import { languageOf, topicWordsOf } from "./languages";
import { CORRECTION, OUT_OF_ROLE, profileQuestionIn, profileTraitsOf, ROLE_PLAY } from "./traits/profile-cues";
import { traitsOf } from "./traits/traits";

// The columns that let Postgres search a passage while this process has no index of its dataset. If you change how one
// is computed, add a migration that sets `words` to null, and the `keywords` job computes them all again.

/** The bits of `profileCues` above those of `TRAIT`. */
export const PROFILE_CUE = {
  /** The assistant asks for something that the profile shows, so the next message may be that. */
  question: 1 << 24,
  correction: 1 << 25,
  /** It begins or ends a role-play, in which nothing is said of the user. */
  rolePlay: 1 << 26,
} as const;

const MAX_REPLACING_TOKENS = 40;

export type SearchedPassage = { text: string; heading: string | null; role: "user" | "assistant"; tokens: number };

interface SearchColumns {
  words: string;
  /** A Bloom filter of its keywords, as `sketchOf` gives. */
  sketch: string;
  /** Null for the assistant's words. */
  traits: number | null;
  /** Why the profile must read it, or null. */
  profileCues: number | null;
  /** If it says that something has changed, the terms that may name that thing. */
  replaces: string | null;
}

/** The texts' keywords, each between spaces. */
export function wordsColumnOf(...texts: string[]): string {
  return ` ${keywordsOf(texts.join("\n")).join(" ")} `;
}

const STOP_TERMS = new Set([...languageOf("").stopWords].map(termOf));
export const BITS_PER_TERM = 4;
/** Terms that share this many letters set the same bits, so that a word finds its relatives. */
export const SHARED_START = 5;

/** A few of `SKETCH_BITS` bits for each term, in the hex form that Postgres reads. */
export function sketchOf(terms: string[], bitsPerTerm = BITS_PER_TERM): string {
  const bytes = Buffer.alloc(SKETCH_BITS / 8);
  for (const term of terms) {
    const length = /\d/.test(term) ? term.length : Math.min(term.length, SHARED_START);
    // FNV-1a, and then a xorshift step for each bit.
    let hash = 0x811c9dc5;
    for (let at = 0; at < length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
    for (let count = 0; count < bitsPerTerm; count++) {
      hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
      const bit = (hash >>> 16) % SKETCH_BITS;
      bytes[bit >> 3] = (bytes[bit >> 3] as number) | (1 << (bit & 7));
    }
  }
  return `x${bytes.toString("hex")}`;
}

/** Whether it is short and plainly tells of a change, as "Sold the Honda" does. */
export function mayReplace({ text, tokens }: Pick<SearchedPassage, "text" | "tokens">): boolean {
  return tokens <= MAX_REPLACING_TOKENS && CUES.replaces.test(text);
}

export function searchColumnsOf(passage: SearchedPassage): SearchColumns {
  const { text, heading, role } = passage;
  const words = wordsColumnOf(heading ?? "", text);
  const sketch = sketchOf(words.split(" ").filter((term) => term !== "" && !STOP_TERMS.has(term)));
  if (role === "assistant") {
    const [, asked] = profileQuestionIn(text) ?? [];
    return { words, sketch, traits: null, profileCues: asked ? asked | PROFILE_CUE.question : null, replaces: null };
  }
  const traits = traitsOf(text);
  const profileCues =
    profileTraitsOf(text, traits) |
    (CORRECTION.test(text) ? PROFILE_CUE.correction : 0) |
    (ROLE_PLAY.test(text) || OUT_OF_ROLE.test(text) ? PROFILE_CUE.rolePlay : 0);
  const replaces = mayReplace(passage)
    ? topicWordsOf(text)
        .map(({ word }) => termOf(word))
        .join(" ")
    : "";
  return { words, sketch, traits, profileCues: profileCues || null, replaces: replaces || null };
}
