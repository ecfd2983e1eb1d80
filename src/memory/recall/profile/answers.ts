import { sentencesOf } from "@/memory/core/text/sentences";
import { relativeIn, SENSITIVE, TRAIT, traitsOf } from "@/memory/core/text/traits/traits";
import type { IndexedMessage } from "@/memory/index/items";
import { matterOf } from "./replacement";

import type { SaidStatement } from "./statements";

/** What assistants ask a new user, with the trait of an answer and what to call it. */
const QUESTIONS: [RegExp, number, string][] = [
  [
    /(?:do you have|have you got|^(?:and )?)\s?any (?:\w+ )?(?:allergies|intolerances)|(?:are you|you're|you are) allergic to|\byour allergies/i,
    TRAIT.allergy,
    "allergies or diet",
  ],
  [
    /(?:do you (?:have|follow)|^(?:and )?)\s?any (?:dietary|special diet)|anything you (?:can't|don't) eat/i,
    TRAIT.diet,
    "allergies or diet",
  ],
  [/(?:do you have|^(?:and )?)\s?any access(?:ibility)? (?:needs|requirements)/i, TRAIT.access, "access needs"],
  [/what(?:'s| is) your (?:first )?name|what should i call you/i, TRAIT.name, "name"],
  [/where (?:do you live|are you based)|(?:what|which) (?:city|town|country) do you live/i, TRAIT.home, "home"],
  [/what do you do(?: for (?:work|a living))?\?|where do you work|what(?:'s| is) your job/i, TRAIT.work, "work"],
];
const MAX_ANSWER_CHARS = 120;
const NO_ANSWER =
  /^(?:no|nope|nah|none|nothing|not|n\/a|never|skip|pass|guess|why|later|all good)\b|\b(?:rather not|not to say|(?:don'?t|do not) (?:know|think|have|want|see)|eat (?:anything|everything)|your business)\b|\?/i;

/** "Peanuts and sesame" says nothing by itself, and is an allergy after "Do you have any allergies?". */
export function answerIn(message: IndexedMessage): SaidStatement[] {
  const [passage, another] = message.passages;
  if (!passage || another || passage.text.length > MAX_ANSWER_CHARS) return [];
  const before = message.thread.messages.get(message.sequence - 1);
  const words = before?.isAssistant ? (before.passages.at(-1)?.text.replaceAll("’", "'") ?? "") : "";
  const [question, ...more] = sentencesOf(words)
    .map(({ start, end }) => words.slice(start, end))
    .filter((each) => each.endsWith("?"));
  const [, traits, asked] =
    (question && more.length === 0 && QUESTIONS.find(([pattern]) => pattern.test(question))) || [];
  const { text, start } = passage;
  if (!traits || NO_ANSWER.test(text) || traitsOf(text) & (SENSITIVE | TRAIT.statesNothing)) return [];
  const sentence = { start, end: start + text.length };
  const matter = matterOf(text.replace(/^yes\b/i, ""), traits, relativeIn(text));
  return [
    {
      ...sentence,
      message,
      text,
      traits,
      matter,
      sentence,
      asked,
      coversSentence: true,
      needsDay: false,
      saidAt: message.saidAt,
    },
  ];
}
