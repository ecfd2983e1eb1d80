import { termOf, wordsOf } from "@/memory/core/text/keywords";
import { topicWordsOf } from "@/memory/core/text/languages";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import type { Speaker } from "@/memory/index/items";
import { type Probe, probeOf } from "@/memory/index/vector-index";
import type { Period, RecallFilter } from "../view/recall-filter";
import { namedPeriods } from "./named-periods";

/** One bit of a word marks each term that a text holds. */
const MAX_TERMS = 32;
const ROLES = ["user", "assistant"];

export interface Query {
  /** `topicTerms`, then the speakers' names. */
  terms: string[];
  /** In a passage, a speaker's name mostly marks what someone else said to them. */
  topicTerms: string[];
  /** The speakers that it names, each with the bits of information that naming them gives. */
  speakers: Map<string, number>;
  periods: Period[];
  vector: Probe | null;
}

/** What a query asks of this dataset. Its dates are counted from `validAt`, or else from now. */
export function readQuery(
  index: DatasetIndex,
  text: string,
  vector: Float32Array | null,
  { validAt, now }: RecallFilter,
): Query {
  const words = wordsOf(text);
  const telling = topicWordsOf(text).map(({ word }) => word);
  const chosen = telling.length > 0 ? telling : words;
  const speakersOf = (word: string): Speaker[] =>
    [...index.passages.speakersByWord.get(word.replace(/'s$/, ""))].filter(({ name }) => !ROLES.includes(name));
  const topic = chosen.filter((word) => speakersOf(word).length === 0);
  const topicTerms = rarest(index, topic.length > 0 ? topic : chosen);
  const speakers = chosen.flatMap(speakersOf);
  const [newest] = index.passages.timeline.newestFirst(-Infinity, validAt?.(0) ?? now);
  const utcOffset = newest?.utcOffset ?? 0;
  const today = validAt?.(utcOffset) ?? now;
  return {
    terms: [...new Set([...topicTerms, ...rarest(index, chosen)])].slice(0, MAX_TERMS),
    topicTerms,
    speakers: new Map(
      speakers.map(({ name, messageCount }) => [name, Math.log2(index.passages.messages.size / messageCount)]),
    ),
    periods: namedPeriods(text, { now: today, latest: newest?.saidAt ?? today, utcOffset }),
    vector: vector && probeOf(vector),
  };
}

function rarest({ passages, facts, episodes }: DatasetIndex, words: string[]): string[] {
  const terms = [...new Set(words.map(termOf))];
  if (terms.length <= MAX_TERMS) return terms;
  const indexes = [passages.all.keywords, facts.all.keywords, episodes.keywords];
  return terms
    .map((term) => ({ term, texts: indexes.reduce((sum, keywords) => sum + keywords.frequency(term), 0) }))
    .filter(({ texts }) => texts > 0)
    .sort((a, b) => a.texts - b.texts)
    .slice(0, MAX_TERMS)
    .map(({ term }) => term);
}
