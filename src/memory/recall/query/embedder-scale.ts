import { wordsOf } from "@/memory/core/text/keywords";
import { languageOf } from "@/memory/core/text/languages";
import { fold } from "@/memory/core/text/traits/cues";
import { languagesOf } from "@/memory/core/text/traits/languages";
import { cosine } from "@/memory/index/vector-index";
import type { Call, Embedder } from "@/models/models";
import { EXAMPLE_TEXTS, type SensitiveTopic, sensitiveTopicsFrom } from "./sensitive-topics";

// Embedders differ in what a cosine means: unrelated texts get 0.0 from one and 0.7 from another. One that cannot read
// a language gives all of its texts much the same vector. Both show in a few sentences that have nothing in common.

const QUESTIONS = [
  "Which train goes to the airport?",
  "How do I repot a fern?",
  "What did the referee decide?",
  "Can you fix this spreadsheet formula?",
];

/** No two in a language are related, and none is related to a question. */
const STATEMENTS = {
  english: [
    "My cousin plays the trumpet in a brass band.",
    "The soup needs more salt.",
    "We painted the hallway green last spring.",
    "Whales can hold their breath for an hour.",
    "I lost my gloves at the library.",
  ],
  latin: ["Meine Cousine spielt Trompete.", "Die Suppe ist nicht salzig genug.", "Wir haben den Flur grün gestrichen."],
  ideographic: ["我的表妹会吹小号。", "这个汤不够咸。", "我们把走廊刷成了绿色。"],
  other: ["Моя сестра играет на трубе.", "В супе не хватает соли.", "Мы покрасили коридор."],
};
/** Each stands for the other languages that are written as it is. */
type Writing = keyof typeof STATEMENTS;

export const SCALE_TEXTS = { queries: QUESTIONS, documents: [...Object.values(STATEMENTS).flat(), ...EXAMPLE_TEXTS] };

/**
 * An embedder cannot read a language if unrelated sentences in it are this near, on a scale where English ones are at
 * 0.
 */
const ALIKE = 0.15;
/** Nearness is divided by 1 minus `unrelated`, so that must stay well below 1. */
const MAX_UNRELATED = 0.9;

export interface EmbedderScale {
  /** The cosine of a query and a text that have nothing to do with each other. */
  unrelated: number;
  /** The languages that it cannot read. */
  unread: Writing[];
  sensitive: SensitiveTopic[];
}

function meanCosine(some: Float32Array[], others: Float32Array[]): number {
  const cosines = some.flatMap((a) => others.filter((b) => b !== a).map((b) => cosine(a, b)));
  return cosines.reduce((sum, each) => sum + each, 0) / cosines.length;
}

/** Takes the vectors of `SCALE_TEXTS`. */
export function scaleOf(queries: Float32Array[], documents: Float32Array[]): EmbedderScale {
  const left = [...documents];
  const groups = Object.entries(STATEMENTS).map(([writing, { length }]) => ({
    writing: writing as Writing,
    vectors: left.splice(0, length),
  }));
  const english = groups[0]?.vectors ?? [];
  const inEnglish = meanCosine(english, english);
  const unread = groups.filter(
    ({ vectors }) => meanCosine(vectors, vectors) - inEnglish > ALIKE * (1 - inEnglish) + 1e-6,
  );
  return {
    unrelated: Math.min(MAX_UNRELATED, meanCosine(queries, english)),
    unread: unread.map(({ writing }) => writing),
    sensitive: sensitiveTopicsFrom(left),
  };
}

export async function learnScale(embedder: Embedder, call: Call): Promise<EmbedderScale> {
  const { queries, documents } = SCALE_TEXTS;
  return scaleOf(
    ...(await Promise.all([embedder.embed(queries, "query", call), embedder.embed(documents, "document", call)])),
  );
}

/** So many words with no English stop word among them, and an accent, are in a language that has no list here. */
const UNLISTED_WORDS = 4;

function writingOf(text: string): Writing {
  const count = (letters: RegExp): number => text.match(letters)?.length ?? 0;
  const latin = count(/\p{sc=Latin}/gu);
  // One such character says as much as a few letters.
  if (3 * count(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu) > latin) return "ideographic";
  if (count(/\p{L}/gu) > 2 * latin) return "other";
  // A short English text can pass for another language by a word such as "son" or "die", so one is not enough.
  const words = wordsOf(text);
  const [own, english] = [languageOf(text), languageOf("")].map(
    ({ stopWords }) => words.filter((word) => stopWords.has(word)).length,
  ) as [number, number];
  const hasAccent = latin > count(/[a-z]/gi);
  const isUnlisted = hasAccent && words.length >= UNLISTED_WORDS && english === 0;
  // Hardly any English question has no English stop word.
  const isOtherQuestion = english === 0 && text.endsWith("?") && languagesOf(fold(text)).length > 1;
  return own - english >= (hasAccent ? 1 : 2) || isOtherQuestion || isUnlisted ? "latin" : "english";
}

/** Whether the embedder's vector for a query is worth more than none. */
export function canRead({ unread }: EmbedderScale, text: string): boolean {
  return unread.length === 0 || !unread.includes(writingOf(text));
}
