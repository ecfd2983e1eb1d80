import { BASE_FORMS, termOf, wordsOf } from "@/memory/core/text/keywords";

const NUMBER_WORDS = (
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen " +
  "eighteen nineteen twenty"
).split(" ");
const ORDINAL_WORDS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth".split(" ");
const DIGITS = new Map([NUMBER_WORDS, ORDINAL_WORDS].flatMap((words) => words.map((word, n) => [word, `${n}`])));
/** The words whose terms are spelt otherwise than they are, such as "went" and "two". */
export const IRREGULAR_WORDS = [...BASE_FORMS.keys(), ...DIGITS.keys()];
const NUMBER = /\p{N}+|[零一二两三四五六七八九十百千万]/gu;
const NEGATION = /^(?:no|not|never|cannot|without|nicht|kein\p{L}*|pas|nunca|nao|не|нет|不|没)$|n't$/u;

/** Words that say nothing of what a claim is about. */
const FILLER = new Set(
  (
    "user user's a an the this that it its i me my we our you your he his she her they their am is are was were be " +
    "been has have had do does did of in on at to for from with by as and or yes no not true false none unknown"
  ).split(" "),
);

/** The stems of the words that carry a text's meaning, with small numbers as digits. */
export function termsOf(text: string): string[] {
  return wordsOf(text)
    .filter((word) => !FILLER.has(word))
    .map((word) => DIGITS.get(word) ?? termOf(word));
}

/** Whether a predicate is as vague as "is" or "has", whose values have nothing to do with each other. */
export function isBare(predicate: string): boolean {
  return termsOf(predicate).length === 0;
}

export function isNumber(term: string): boolean {
  return term.replace(NUMBER, "") === "";
}

/** Equal for two texts that hold the same numbers. */
export function numbersIn(text: string): string {
  return (termsOf(text).join(" ").match(NUMBER) ?? []).join(" ");
}

export function isNegated(text: string): boolean {
  return wordsOf(text).some((word) => NEGATION.test(word));
}
