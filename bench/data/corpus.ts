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

export type Question = {
  text: string;
  category: string;
  /** Distinct, never empty, and each names a turn of the corpus. */
  evidenceIds: string[];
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
