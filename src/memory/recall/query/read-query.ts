import type { DatasetIndex } from "../dataset-index/dataset-index";
import type { Speaker } from "../dataset-index/items";
import { termOf, wordsOf } from "../text/keywords";
import { FUNCTION_WORDS } from "./function-words";
import { namedPeriods, type Period } from "./named-periods";

/** One bit of a word marks each term that a text holds. */
const MAX_TERMS = 32;
const ROLES = ["user", "assistant"];

export interface Query {
  terms: string[];
  /** The terms that are no speaker's name. */
  topicTerms: string[];
  speakers: Set<Speaker>;
  periods: Period[];
  vector: Float32Array | null;
}

/** What a query asks of this dataset. Its dates are counted from `now`. */
export function readQuery(index: DatasetIndex, text: string, vector: Float32Array | null, now: number): Query {
  const words = wordsOf(text);
  const telling = words.filter((word) => !FUNCTION_WORDS.has(word));
  const chosen = telling.length > 0 ? telling : words;
  const speakersOf = (word: string): Speaker[] =>
    [...index.passages.speakersByWord.get(word.replace(/'s$/, ""))].filter(({ name }) => !ROLES.includes(name));
  const topic = chosen.filter((word) => speakersOf(word).length === 0);
  const [newest] = index.passages.timeline.newestFirst(-Infinity, now);
  return {
    terms: rarest(index, chosen),
    topicTerms: rarest(index, topic.length > 0 ? topic : chosen),
    speakers: new Set(chosen.flatMap(speakersOf)),
    periods: namedPeriods(text, { now, latest: newest?.saidAt ?? now, utcOffset: newest?.utcOffset ?? 0 }),
    vector,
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
