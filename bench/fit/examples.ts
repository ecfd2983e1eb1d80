import { findCandidates } from "@/memory/recall/compose";
import type { Candidate } from "@/memory/recall/ranking/candidate";
import { isFact } from "@/memory/recall/sources/fact-section";
import { isQuote } from "@/memory/recall/sources/quote-section";
import { compareWithBest } from "@/memory/recall/stages/score";
import type { Evidence } from "../data/corpus";
import type { Random } from "../harness/random";
import { type Case, requestOf } from "./cases";
import type { Vectors } from "./vectors";

/** Of the candidates that are not needed, the strongest are all kept, and about this many of the rest by chance. */
const STRONGEST = 25;
const SAMPLED = 50;
/** The model gives the odds that a match would have among this many passages, whatever the size of its own dataset. */
const USUAL_SIZE = 500;
const SIZE_SLOPE = 0.6;

/** What one question teaches one network. */
export type Example = {
  network: "keywords" | "vectors";
  fold: number;
  weight: number;
  /** What is added to the log-odds while fitting, since each passage of a small dataset is likelier to be needed. */
  offset: number;
  /** For each piece of evidence, the signals of the candidates of which any one will do. */
  needed: number[][][];
  /** Each stands for `count` candidates. */
  others: { signals: number[]; count: number }[];
};

function holds(candidate: Candidate, { turnIds, text }: Evidence): boolean {
  if (isFact(candidate)) return turnIds.includes(candidate.fact.tellings[0]?.messageId ?? "");
  if (!isQuote(candidate)) return false;
  return text
    ? candidate.text.toLowerCase().includes(text.toLowerCase())
    : turnIds.includes(candidate.passage.message.id);
}

function threadOf(candidate: Candidate): string {
  return isQuote(candidate) ? candidate.passage.message.thread.id : candidate.id;
}

/** Null if the embedder cannot read the question, which the case without vectors then covers. */
export function exampleOf(
  asked: Case,
  vectors: Vectors | null,
  offTopic: number,
  random: Random,
): Omit<Example, "fold" | "weight"> | null {
  const { question, index } = asked;
  // The model scores one reading at a time. A follow-up is fitted on the reading that can be answered.
  const texts = question.earlier ? asked.texts.slice(-1) : asked.texts.slice(0, 1);
  const request = requestOf({ ...asked, texts }, vectors);
  if (vectors && !request.readings[0]?.vector) return null;
  const { candidates, profile } = findCandidates(index, request);
  compareWithBest(candidates);
  const scored = candidates.filter(({ hasVector }) => hasVector === (vectors !== null));
  // What the profile shows is there whatever the query, and teaches nothing of matching.
  const needed = question.evidence.map((evidence) => scored.filter((candidate) => holds(candidate, evidence)));
  const matched = needed.filter(
    (some, at) => some.length > 0 && !profile.text.includes(question.evidence[at]?.text ?? "\0"),
  );
  const isNeeded = new Set(needed.flat());
  const rest = scored.filter((candidate) => !isNeeded.has(candidate)).sort((a, b) => b.strength - a.strength);
  const topics = new Set([...isNeeded].map(threadOf));
  const chance = Math.min(1, SAMPLED / Math.max(1, rest.length - STRONGEST));
  return {
    offset: Math.max(0, Math.log(USUAL_SIZE / Math.max(1, index.passages.all.size))) * SIZE_SLOPE,
    network: vectors ? "vectors" : "keywords",
    needed: matched.map((some) => some.map(({ signals }) => signals)),
    others: rest.flatMap((candidate, place) => {
      const cost = topics.has(threadOf(candidate)) ? 1 / offTopic : offTopic;
      if (place < STRONGEST) return { signals: candidate.signals, count: cost };
      return random() < chance ? { signals: candidate.signals, count: cost / chance } : [];
    }),
  };
}
