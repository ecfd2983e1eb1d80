import { clausesIn, outside, overlaps, type Stretch, sentencesOf, trimmed } from "@/memory/core/text/sentences";
import { termsOf } from "@/memory/facts/claims/terms";
import type { IndexedFact, Telling } from "@/memory/index/items";

// A sentence can say more than the fact that rests on it:
//
//   I live in Ghent and I am allergic to peanuts.       cited by `user lives in Ghent`
//
// Its first clause holds the fact's words, and the second none. So the fact's line does not stand for the sentence,
// and once the user has moved, the sentence is quoted as "I am allergic to peanuts."

/** Marks where words were left out of a quote. */
const GAP = "…";

/** The words of a passage that a fact rests on, in whole sentences. */
export interface Citation extends Stretch {
  fact: IndexedFact;
  telling: Telling;
  /** Whether the fact's line says all that they do. */
  isStated: boolean;
  /** Those that must not be quoted, because the fact no longer holds. */
  misleading: Stretch[];
}

interface Clauses {
  /** The sentences that the cited words lie in. */
  whole: Stretch;
  /** The clauses of them that tell of the fact. */
  telling: Stretch[];
  isStated: boolean;
}

/** Sorts the sentences that `cited` touches into what tells of the fact and what does not. */
export function readCited(text: string, cited: Stretch, fact: IndexedFact, hasQuote: boolean): Clauses {
  const sentences = sentencesOf(text).filter((sentence) => overlaps(sentence, cited));
  const whole = { start: sentences[0]?.start ?? cited.start, end: sentences.at(-1)?.end ?? cited.end };
  const clauses = sentences.flatMap((sentence) => clausesIn(text, sentence));
  if (clauses.length <= 1) return { whole, telling: [whole], isStated: hasQuote };
  const holds = (words: string, clause: Stretch): boolean => {
    const terms = termsOf(words);
    return termsOf(text.slice(clause.start, clause.end)).some((term) => terms.includes(term));
  };
  // Without its value in a clause, nothing shows which of them the fact came from.
  if (!clauses.some((clause) => holds(fact.object, clause))) return { whole, telling: [whole], isStated: false };
  const telling = clauses.filter((clause) => holds(`${fact.predicate.replaceAll("_", " ")} ${fact.object}`, clause));
  return { whole, telling, isStated: hasQuote && telling.length === clauses.length };
}

/** What is left of a text, less any scrap with no word in it. */
export function partsOutside(text: string, omitted: Stretch[]): Stretch[] {
  const whole = { start: 0, end: text.length };
  if (omitted.length === 0) return [whole];
  return outside(whole, omitted)
    .filter(({ start, end }) => /[\p{L}\p{N}]/u.test(text.slice(start, end)))
    .map((part) => trimmed(text, part));
}

export function joined(text: string, parts: Stretch[]): string {
  return parts.map(({ start, end }) => text.slice(start, end)).join(` ${GAP} `);
}
