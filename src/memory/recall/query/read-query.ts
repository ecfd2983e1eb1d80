import { CUES } from "@/memory/core/text/cues";
import { termOf, wordsOf } from "@/memory/core/text/keywords";
import { languageOf, listPlaceIn, type TopicWord, topicWordsOf } from "@/memory/core/text/languages";
import { isPleasantry, sensitiveTopicsOf } from "@/memory/core/text/traits/traits";
import { rankOf } from "@/memory/core/text/word-rank";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import type { IndexedMessage, IndexedPassage, Speaker } from "@/memory/index/items";
import { type Probe, probeOf } from "@/memory/index/vector-index";
import type { Period, RecallFilter } from "../view/recall-filter";
import type { ScaledVector } from "./embed-query";
import { namedPeriods } from "./named-periods";

/** A `termMask` is a 32-bit integer, with one bit for each term. */
const MAX_TERMS = 32;
const ROLES = ["user", "assistant"];
/** By Zipf's law, the share of texts that hold a word is about this number divided by the word's rank by frequency. */
const TEXTS_PER_RANK = 15;
/** No word counts as rarer than one text in this many, or a match would score higher as its dataset grew. */
const RAREST = 2000;

/** One way to read what is asked: the last message by itself, or with the turns before it. */
export interface Reading {
  text: string;
  vector: ScaledVector | null;
}

export interface Term {
  term: string;
  stem: string | null;
  /** As a speaker's name would have it. */
  word: string;
  /** The share of texts in its language that hold it. */
  atLarge: number;
  /** What its forms begin with as they are written. It is never empty. */
  start: string;
  /** Its inverse document frequency, in this dataset and in the language at large together. */
  weight: number;
  /** The same in the language alone, from 0 to 1. */
  rarity: number;
}

export interface Query {
  text: string;
  /** If it is read with the turns before it, the last message by itself. */
  alone: Query | null;
  /** "Hi" and "Yes, go ahead" ask about nothing by themselves. */
  isPleasantry: boolean;
  /**
   * In the order of the text. A speaker's name is left out: a passage that holds it was mostly said to them, not by
   * them.
   */
  terms: Term[];
  /** The sum of the terms' weights. */
  weight: number;
  /** The words that were looked for among the speakers' names. */
  words: string[];
  speakers: Set<string>;
  periods: Period[];
  /** The place in a list that it names, where the last is Infinity. */
  place: number | null;
  /** What it asks about, of the bits in `SENSITIVE`. */
  sensitiveTopics: number;
  asks: Record<
    | "when"
    | "amount"
    | "past"
    | "ofTalk"
    | "advice"
    | "assistant"
    | "personal"
    | "promise"
    | "overview"
    | "ofSelf"
    | "upcoming"
    | "food",
    boolean
  >;
  vector: (ScaledVector & { probe: Probe }) | null;
}

/** What a query asks of this dataset. Its dates are counted from `validAt`, or else from now. */
export function readQuery(
  index: DatasetIndex,
  reading: Reading,
  filter: RecallFilter,
  alone: Query | null = null,
): Query {
  const { text, vector } = reading;
  const language = languageOf(text);
  const telling = topicWordsOf(text, language);
  const chosen = telling.length > 0 ? telling : wordsOf(text).map((word) => ({ word, stem: null }));
  const speakersOf = (word: TopicWord): Speaker[] =>
    [...index.passages.speakersByWord.get(nameIn(word))].filter(({ name }) => !ROLES.includes(name));
  const topic = chosen.filter((word) => speakersOf(word).length === 0);
  const terms = weightedTerms(index, topic.length > 0 ? topic : chosen);
  const speakers = new Set(chosen.flatMap(speakersOf).map(({ name }) => name));
  const [newest] = index.passages.timeline.newestFirst(-Infinity, filter.validAt?.(0) ?? filter.now);
  return {
    text,
    alone,
    isPleasantry: /\p{L}/u.test(text) && isPleasantry(text),
    terms,
    weight: terms.reduce((sum, { weight }) => sum + weight, 0),
    words: chosen.map(nameIn),
    speakers,
    // A date in an earlier turn was not asked about.
    periods: alone?.periods ?? periodsIn(text, filter, newest),
    place: alone ? alone.place : listPlaceAsked(text),
    sensitiveTopics: sensitiveTopicsOf(text),
    asks: {
      when: CUES.asksWhen.test(text),
      amount: CUES.asksAmount.test(text),
      past: CUES.asksPast.test(text),
      ofTalk: CUES.asksOfTalk.test(text),
      advice: CUES.asksAdvice.test(text),
      assistant: CUES.asksAssistant.test(text),
      promise: CUES.asksPromise.test(text),
      overview: CUES.asksOverview.test(text),
      ofSelf: speakers.size > 0 || CUES.asksOfSelf.test(text),
      upcoming: CUES.asksUpcoming.test(text),
      food: CUES.asksFood.test(text),
      personal: speakers.size > 0 || CUES.firstPerson.test(text),
    },
    vector: vector && { ...vector, probe: probeOf(vector.values) },
  };
}

/** The dataset's newest message gives the user's time zone, and the year of a date that has none. */
export function periodsIn(
  text: string,
  { validAt, now }: RecallFilter,
  newest?: Pick<IndexedMessage, "saidAt" | "utcOffset">,
): Period[] {
  const utcOffset = newest?.utcOffset ?? 0;
  const today = validAt?.(utcOffset) ?? now;
  return namedPeriods(text, { now: today, latest: newest?.saidAt ?? today, utcOffset }, languageOf(text));
}

function nameIn({ word }: TopicWord): string {
  return word.replace(/'s$/, "");
}

/** Whether a passage is the list item that the query names. */
export function isAtPlace({ item, message }: IndexedPassage, { place }: Query): boolean {
  if (item === null) return false;
  return item === (place === Infinity ? message.passages.findLast((each) => each.item !== null)?.item : place);
}

/** "Which did I buy first?" and "my second job" name no place in a list. */
function listPlaceAsked(text: string): number | null {
  if (CUES.lastItem.test(text)) return Infinity;
  const place = listPlaceIn(text.replace(/\b(?:my|our|his|her) \w+/gi, ""));
  return place === 1 && CUES.firstPerson.test(text) && !CUES.asksAssistant.test(text) ? null : place;
}

function weightedTerms({ passages, facts, notes }: DatasetIndex, words: TopicWord[]): Term[] {
  const collections = [passages.all, passages.replies, facts.all, notes.current];
  const all = [...new Map(words.map((word) => [termOf(word.word), word]))].map(([term, { word, stem }]) => {
    const here = Math.max(...collections.map(({ keywords }) => keywords.shareWith(term, stem)));
    const atLarge = Math.max(1 / RAREST / 10, Math.min(1, TEXTS_PER_RANK / rankOf(word)));
    const weight = -Math.log(Math.max(1 / RAREST, (here + atLarge) / 2));
    return {
      term,
      stem,
      word: nameIn({ word, stem }),
      atLarge,
      start: (stem ?? term).replace(/(?<=...)[ie]$/, ""),
      weight,
      rarity: Math.log(atLarge) / Math.log(1 / RAREST / 10),
      isKnown: here > 0,
    };
  });
  if (all.length <= MAX_TERMS) return all;
  const kept = new Set(all.toSorted((a, b) => +b.isKnown - +a.isKnown || b.weight - a.weight).slice(0, MAX_TERMS));
  return all.filter((term) => kept.has(term));
}
