import { sentencesOf } from "@/memory/core/text/sentences";
import { termsOf } from "@/memory/facts/claims/terms";
import type { IndexedFact, Telling } from "@/memory/index/items";

/** A telling is replaced when its fact's row changes, so its answer is worked out once. */
const answers = new WeakMap<Telling, boolean>();

/**
 * Whether a fact's line makes its cited words needless. A source that has none of the fact's words is cited whole,
 * and its sentences may tell of anything else besides.
 */
export function standsForQuote(fact: IndexedFact, telling: Telling): boolean {
  const answer = answers.get(telling) ?? isStatedIn(fact, telling.quote);
  answers.set(telling, answer);
  return answer;
}

function isStatedIn({ subject, predicate, object }: IndexedFact, quote: string | null): boolean {
  if (quote === null) return false;
  if (sentencesOf(quote).length === 1) return true;
  const quoted = new Set(termsOf(quote));
  return termsOf(`${subject} ${predicate} ${object}`).some((term) => quoted.has(term));
}
