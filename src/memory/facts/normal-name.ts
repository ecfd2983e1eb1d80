import { oneLine } from "@/contract/text";

const WORD_JOINER = /(?<=\p{L})[_-](?=[\p{L}\p{N}])/gu;
const LEADING_QUOTES = /^["'“”„«»「」 ]+/u;
const TRAILING_PUNCTUATION = /(?<![.,!?。"'“”„«»「」 ])[.,!?。"'“”„«»「」 ]+$/u;

/**
 * The form in which two spellings of one name are equal. Case, width, spacing and the punctuation around it go.
 * Accents, digits and symbols stay, as they tell año from ano, and C++ from C#.
 */
export function normalName(name: string): string {
  const folded = oneLine(name.normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(WORD_JOINER, " "));
  return folded.replace(LEADING_QUOTES, "").replace(TRAILING_PUNCTUATION, "") || folded;
}
