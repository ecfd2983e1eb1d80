import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The benchmark data is licensed separately, so it lives beside the repository. */
export const DEFAULT_DATA_FOLDER: string = fileURLToPath(new URL("../../../shared/data", import.meta.url));

export type Turn = {
  /** Unique within its corpus. */
  id: string;
  role: "user" | "assistant";
  speaker?: string;
  text: string;
};

/** A fact that the data's authors had a model extract. */
export type Observation = {
  speaker: string;
  text: string;
  /** Never empty. Only the first earns credit. */
  sourceIds: string[];
};

/** One sitting, stored as one thread. */
export type Conversation = {
  id: string;
  startedAt: Date;
  turns: Turn[];
  observations: Observation[];
};

/** One thing that a block should hold. */
export type Evidence = {
  /** Any one of these turns will do. */
  turnIds: string[];
  /** If given, the block must hold these words, and the turns only say where they are. */
  text?: string;
};

export type Question = {
  text: string;
  category: string;
  /** Names the chat that it is about. A chat's questions are fitted on, or left out, together. */
  chat: string;
  /** Empty if the dataset holds no answer. */
  evidence: Evidence[];
  /** For a value that changed: the turns that gave the old value, and those that gave the new. */
  update?: { oldIds: string[]; newIds: string[] };
  /** Stored texts that have nothing to do with the question, and that the block should not hold. */
  unwanted?: string[];
  /** The question is this turn of the corpus. Only the turns before it are stored when it is asked. */
  turnId?: string;
  /** The turns before it in a new thread, which is no part of the corpus. */
  earlier?: Turn[];
};

/** What one dataset holds, oldest conversation first, and what is asked of it. */
export type Corpus = {
  name: string;
  conversations: Conversation[];
  questions: Question[];
};

export function turnsById(corpus: Corpus): Map<string, Turn> {
  const turns = corpus.conversations.flatMap((conversation) => conversation.turns);
  return new Map(turns.map((turn) => [turn.id, turn]));
}

/** Each turn is needed. */
export function eachTurn(turnIds: string[]): Evidence[] {
  return [...new Set(turnIds)].map((id) => ({ turnIds: [id] }));
}

export function readJson<Shape>(...path: string[]): Shape {
  return JSON.parse(readFileSync(join(...path), "utf8"));
}

/** Whether some questions are asked in mid-conversation. Asking them writes, so such a corpus is loaded for each run. */
export function isLive(corpus: Corpus): boolean {
  return corpus.questions.some((question) => question.turnId ?? question.earlier);
}
