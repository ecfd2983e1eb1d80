import { oneLine } from "@/contract/text";
import { keywordsOf } from "@/memory/core/text/keywords";
import { sentencesOf } from "@/memory/core/text/sentences";
import type { ExtractedFact } from "@/memory/extraction/extraction-reply";
import type { ServedCall } from "@/testing/model-server";
import type { Corpus, Observation } from "../data/corpus";

/** A message, as Soda's prompts show it. */
type Line = { id?: number; name?: string; time: string; text: string };

/**
 * Stands in for a language model: it answers each step of the pipeline from the corpora's
 * observations. It sees no question, gives no dates or entities, and finds no conflicts.
 */
export function replayObservations(corpora: Corpus[]): (call: ServedCall) => object {
  const byMessage = new Map<string, Observation[]>();
  for (const { startedAt, turns, observations } of corpora.flatMap((corpus) => corpus.conversations)) {
    for (const turn of turns) {
      const cited = observations.filter(({ sourceIds }) => sourceIds[0] === turn.id);
      byMessage.set(keyOf(startedAt.toISOString(), turn.speaker, oneLine(turn.text)), cited);
    }
  }
  const observationsOf = (line: Line): Observation[] => byMessage.get(keyOf(line.time, line.name, line.text)) ?? [];

  return ({ schema, input }) => {
    const fields = schema?.properties ?? {};
    if ("verdicts" in fields) return { verdicts: [] };
    const lines = messagesIn(input);
    if ("facts" in fields) {
      return { facts: lines.flatMap((line) => observationsOf(line).map((found) => toFact(found, line))) };
    }
    const texts = lines.flatMap(observationsOf).map((observation) => observation.text);
    return { summary: texts.join(" ") || "Small talk.", keyLearnings: [] };
  };
}

function keyOf(time: string, speaker: string | undefined, text: string): string {
  return `${time.match(/\d{4}-\d\d-\d\d/)} ${speaker} ${text}`;
}

function messagesIn(input: string): Line[] {
  const [, section = ""] = input.split(/^# MESSAGES\n/m);
  // A message with no time follows the one before.
  let time = "";
  return section.split("\n").map((json) => {
    const line = { time, ...JSON.parse(json) };
    time = line.time;
    return line;
  });
}

/** The observation keeps all its words, cut into subject, predicate and object. */
export function toFact({ speaker, text }: Observation, line: Line): ExtractedFact {
  const [first, second = "", ...rest] = text.replace(/\.$/, "").split(" ");
  const claim = first === speaker ? { predicate: second, object: rest.join(" ") } : { predicate: "says", object: text };
  return {
    message: Number(line.id),
    quote: nearestSentence(line.text, text),
    subject: speaker,
    ...claim,
    objectType: "NONE",
    oneValue: false,
    ...{ id: 0, subjectType: "NONE", text: "", kind: "state", over: false },
    ...{ sensitive: false, profile: false, changes: [] },
    from: "",
    until: "",
    confidence: 1,
  };
}

/** An observation cites a turn, and the pipeline wants a quote from it. */
function nearestSentence(turn: string, observation: string): string {
  const wanted = new Set(keywordsOf(observation));
  const shared = (sentence: string): number => keywordsOf(sentence).filter((word) => wanted.has(word)).length;
  const sentences = sentencesOf(turn).map(({ start, end }) => turn.slice(start, end));
  return sentences.toSorted((a, b) => shared(b) - shared(a))[0] ?? turn;
}
