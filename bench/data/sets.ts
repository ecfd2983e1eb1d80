import type { Corpus, Question } from "./corpus";
import { loadBeam } from "./load-beam";
import { loadHistories } from "./load-histories";
import { loadLocomo } from "./load-locomo";
import { ASSISTANT_CATEGORY, loadLongMemEval } from "./load-longmemeval";
import { loadPrefEval } from "./load-prefeval";
import { loadRealMem } from "./load-realmem";
import { loadXquad, XQUAD_LANGUAGES } from "./load-xquad";

export type BenchmarkSet = {
  name: string;
  load: (dataFolder?: string) => Corpus[];
  /** Whether the corpora's observations are stored too, as facts. */
  facts?: boolean;
  /** Whether Soda stores each conversation as one note. The peers store its turns, as always. */
  notes?: boolean;
  /** Another set with the same conversations, whose loaded database this one reads. */
  storedAs?: string;
  /** Whether an assistant's turn can be evidence. If not, storing such turns could only cost a peer room. */
  assistantEvidence?: boolean;
  /** Whether the unrelated requests are asked of it. */
  offTopic?: boolean;
  /** The benchmark asks only every Nth question of a set that has very many. */
  every?: number;
};

export const SETS: BenchmarkSet[] = [
  { name: "beam", load: loadBeam, offTopic: true },
  { name: "realmem", load: loadRealMem, assistantEvidence: true, offTopic: true },
  { name: "prefeval", load: loadPrefEval, offTopic: true },
  // With no chats to crowd them out, all of the preferences would fit in one block.
  { name: "prefeval-alone", load: (folder) => loadPrefEval(folder, { withChats: false }) },
  {
    name: "longmemeval",
    load: (folder) => withQuestions(loadLongMemEval(folder), (asked) => !isAboutAssistant(asked)),
    offTopic: true,
  },
  {
    name: "longmemeval-assistant",
    load: (folder) => withQuestions(loadLongMemEval(folder), isAboutAssistant),
    storedAs: "longmemeval",
    assistantEvidence: true,
  },
  { name: "locomo", load: loadLocomo, offTopic: true },
  { name: "locomo-facts", load: loadLocomo, facts: true },
  ...XQUAD_LANGUAGES.map((language) => ({
    name: `xquad-${language}`,
    load: (folder?: string) => loadXquad(language, folder),
    every: 3,
  })),
  ...XQUAD_LANGUAGES.map((language) => ({
    name: `xquad-notes-${language}`,
    load: (folder?: string) => loadXquad(language, folder),
    notes: true,
    storedAs: `xquad-${language}`,
    every: 3,
  })),
  { name: "histories", load: loadHistories, assistantEvidence: true, offTopic: true },
];

export const FOLDS = 5;

/**
 * Deals a set's chats into folds, in order. A chat is in the same fold with and without facts,
 * and an article is in the same fold in every language.
 */
export function foldsOf(corpora: Corpus[]): Map<string, number> {
  const chats = new Set(corpora.flatMap((corpus) => corpus.questions.map((question) => question.chat)));
  return new Map([...chats].map((chat, position) => [chat, position % FOLDS]));
}

export function withQuestions(corpora: Corpus[], keep: (question: Question, position: number) => boolean): Corpus[] {
  return corpora.map((corpus) => ({ ...corpus, questions: corpus.questions.filter(keep) }));
}

function isAboutAssistant(question: Question): boolean {
  return question.category === ASSISTANT_CATEGORY;
}
