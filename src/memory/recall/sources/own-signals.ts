import { CUES } from "@/memory/core/text/cues";
import { CONSTRAINT, IDENTITY, INSTRUCTION, TRAIT, traitsOf } from "@/memory/core/text/traits/traits";
import type { IndexedPassage, Item } from "@/memory/index/items";
import type { Query, Term } from "../query/read-query";
import type { Candidate } from "../ranking/candidate";
import { S } from "../ranking/signals";
import type { Match } from "./matches";

/** The weight of a rare term, by which BM25 is brought near to 1. */
const TERM_WEIGHT = 7;
/** Two terms make a phrase with at most this many characters between them: an ending, and a short word. */
const PHRASE_GAP = 10;
const SHORT_REPLY_TOKENS = 16;

/** What a text is like, whatever the query. */
export const CUE = { question: 1, firstPerson: 2, time: 4, number: 8, change: 16, corrects: 32 } as const;
const CUE_PATTERNS = Object.entries(CUE).map(([name, bit]) => ({ bit, pattern: CUES[name as keyof typeof CUE] }));

export function cuesOf(item: Item, text: string): number {
  item.cues ??= CUE_PATTERNS.reduce((cues, { bit, pattern }) => (pattern.test(text) ? cues | bit : cues), 0);
  return item.cues;
}

/** The words that open a list, and a short question, state nothing. The rest is read only if it comes to be shown. */
function traitsOfReply({ text, tokens }: IndexedPassage): number {
  return tokens <= SHORT_REPLY_TOKENS && /[:：?？]$/.test(text) && !/\d/.test(text) ? TRAIT.statesNothing : 0;
}

export function traitsOfPassage(passage: IndexedPassage): number {
  passage.traits ??= passage.message.isAssistant ? traitsOfReply(passage) : traitsOf(passage.text);
  return passage.traits;
}

/** The share of the query's weight that is in these of its terms. */
export function coverageOf({ terms, weight }: Query, termMask: number): number {
  let held = 0;
  for (let mask = termMask; mask !== 0; mask &= mask - 1) held += termAt(terms, mask).weight;
  return held && held / weight;
}

/** The term of a mask's lowest bit. */
function termAt(terms: Term[], mask: number): Term {
  return terms[31 - Math.clz32(mask & -mask)] as Term;
}

/** How many of the query's neighbouring terms are neighbours in the text too. Splitting it into words would cost too much. */
function phrasesIn(text: string, { terms }: Query, termMask: number): number {
  const pairs = termMask & (termMask >>> 1);
  if (pairs === 0) return 0;
  const lower = text.toLowerCase();
  let found = 0;
  for (let mask = pairs; mask !== 0; mask &= mask - 1) {
    const [first, second] = [termAt(terms, mask).start, termAt(terms, mask << 1).start];
    for (let at = lower.indexOf(first); at !== -1; at = lower.indexOf(first, at + 1)) {
      if (!lower.slice(at + 1, at + first.length + PHRASE_GAP + second.length).includes(second)) continue;
      found++;
      break;
    }
  }
  return found;
}

/** Sets the signals that any kind of item has, as if nothing had been said around it. */
export function setOwnSignals(candidate: Candidate, item: Item, match: Match): void {
  const { signals, query, text, traits } = candidate;
  const { keyword, nearness, termMask } = match;
  candidate.termMask = termMask;
  candidate.hasVector = nearness !== null;
  candidate.strength = match.strength;
  signals[S.keyword] = Math.log1p(keyword / TERM_WEIGHT);
  signals[S.vector] = 2 * Math.max(0, nearness ?? 0);
  signals[S.coverage] = signals[S.messageCoverage] = signals[S.exchangeCoverage] = coverageOf(query, termMask);
  for (let mask = termMask; mask !== 0; mask &= mask - 1) {
    signals[S.rarestTerm] = Math.max(signals[S.rarestTerm] as number, termAt(query.terms, mask).rarity);
  }
  signals[S.phrase] = Math.log1p(phrasesIn(text, query, termMask));

  const cues = cuesOf(item, text);
  signals[S.length] = Math.log(Math.min(Math.max(candidate.tokens, 8), 80) / 25);
  signals[S.question] = cues & CUE.question ? 1 : 0;
  signals[S.firstPerson] = cues & CUE.firstPerson ? 1 : 0;
  signals[S.time] = cues & CUE.time ? 1 : 0;
  signals[S.number] = cues & CUE.number ? 1 : 0;
  signals[S.change] = cues & CUE.change ? 1 : 0;
  signals[S.timeAsked] = query.asks.when && cues & CUE.time ? 1 : 0;
  signals[S.topicAsked] = query.sensitiveTopics & traits ? 1 : 0;
  signals[S.amountAsked] = query.asks.amount && cues & CUE.number ? 1 : 0;
  const matching = Math.tanh(2 * match.strength);
  signals[S.conditionalInstruction] = traits & TRAIT.conditionalInstruction ? 1 : 0;
  signals[S.instruction] = traits & INSTRUCTION ? matching : 0;
  signals[S.preference] = traits & (TRAIT.preference | CONSTRAINT) ? matching : 0;
  signals[S.aboutUser] = traits & IDENTITY ? matching : 0;
  signals[S.statesNothing] = traits & TRAIT.statesNothing ? 1 : 0;
}

/** Sets what the query singles out. A speaker is "user" unless the app gave a name. */
export function setNamedSignals({ signals, query, speaker }: Candidate, isInPeriod: boolean): void {
  if (query.speakers.size > 0) signals[query.speakers.has(speaker) ? S.speaker : S.otherSpeaker] = 1;
  if (query.periods.length > 0) signals[isInPeriod ? S.period : S.otherPeriod] = 1;
}
