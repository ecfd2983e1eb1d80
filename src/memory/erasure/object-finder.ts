import { groupBy } from "@/contract/group-by";
import { type Stretch, sentencesOf } from "@/memory/core/text/sentences";
import { isNumber, termsOf } from "@/memory/facts/claims/terms";
import type { Wording } from "@/memory/facts/claims/wording";

const SHORTEST_WORD = 3;
/** A shorter number may as well be a count, an age or a year. */
const SHORTEST_NUMBER = 5;
const COMMON_TERMS = new Set(
  termsOf(
    "always never often sometimes rarely daily weekly monthly today tomorrow now soon good bad well fine okay high " +
      "low new old big small much many more less very lot little some all any other same here there home work time " +
      "day week month year people thing",
  ),
);

/**
 * The terms that a sentence must all have to name a claim's object. An object such as "2" or "yes" turns up in
 * sentences about anything, so it counts only beside the rest of its claim.
 */
function telltaleTerms({ subject, predicate, object }: Wording): string[] {
  const isTelling = (term: string): boolean =>
    !isNumber(term) && !COMMON_TERMS.has(term) && (term.length >= SHORTEST_WORD || /[^a-z\d]/.test(term));
  const terms = termsOf(object);
  if (terms.some(isTelling) || terms.filter(isNumber).join("").length >= SHORTEST_NUMBER) return terms;
  const rest = termsOf(predicate);
  const whole = [...termsOf(subject), ...rest, ...terms];
  return rest.some(isTelling) || (rest.length > 0 && terms.length > 0) ? whole : [];
}

/** Finds the sentences of a text that name one of some objects. */
export type ObjectFinder = (text: string) => Stretch[];

/** Null if none of these objects can be told from unrelated text. */
export function objectFinder(claims: Wording[]): ObjectFinder | null {
  const sought = claims.map(telltaleTerms).filter((terms) => terms.length > 0);
  if (sought.length === 0) return null;
  // Filed under the term that fewest others share, so that a sentence is checked against few of them.
  const uses = groupBy(sought.flat(), (term) => term);
  const rarest = (terms: string[]): string =>
    terms.reduce((a, b) => ((uses.get(b)?.length ?? 0) < (uses.get(a)?.length ?? 0) ? b : a));
  const byTerm = groupBy(sought, rarest);

  function namesObject(text: string): boolean {
    const terms = new Set(termsOf(text));
    return [...terms].some((term) => byTerm.get(term)?.some((all) => all.every((one) => terms.has(one))));
  }
  return (text) => sentencesOf(text).filter(({ start, end }) => namesObject(text.slice(start, end)));
}
