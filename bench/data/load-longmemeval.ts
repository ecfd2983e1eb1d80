import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Conversation, type Corpus, DEFAULT_DATA_FOLDER, type Question } from "./corpus";

type RawQuestion = {
  question: string;
  question_type: string;
  haystack_dates: string[];
  haystack_session_ids: string[];
  haystack_sessions: { role: "user" | "assistant"; content: string; has_answer?: boolean }[][];
};

/** One corpus, in which every question's conversations are distractors for the rest. */
export function loadLongMemEval(dataFolder: string = DEFAULT_DATA_FOLDER): Corpus[] {
  const file = join(dataFolder, "longmemeval", "oracle-subset.json");
  const raw: RawQuestion[] = JSON.parse(readFileSync(file, "utf8"));
  const conversations = raw.flatMap(toConversations).sort((a, b) => a.startedAt.getTime() - b.startedAt.getTime());
  const questions = raw.map(toQuestion).filter((question) => question.evidenceIds.length > 0);
  return [{ name: "longmemeval", conversations, questions }];
}

function toConversations(raw: RawQuestion): Conversation[] {
  return raw.haystack_sessions.map((turns, session) => ({
    id: String(raw.haystack_session_ids[session]),
    startedAt: parseSessionTime(String(raw.haystack_dates[session])),
    turns: turns.map((turn, position) => ({
      id: turnId(raw, session, position),
      role: turn.role,
      text: turn.content,
    })),
    observations: [],
  }));
}

function toQuestion(raw: RawQuestion): Question {
  const evidenceIds = raw.haystack_sessions.flatMap((turns, session) =>
    turns.flatMap((turn, position) => (turn.has_answer ? [turnId(raw, session, position)] : [])),
  );
  return { text: raw.question, category: raw.question_type, evidenceIds };
}

function turnId(raw: RawQuestion, session: number, position: number): string {
  return `${raw.haystack_session_ids[session]}:${position + 1}`;
}

/** "2023/05/25 (Thu) 20:21", read as UTC. */
function parseSessionTime(text: string): Date {
  return new Date(`${text.replace(/ \(\w+\)/, "")} UTC`);
}
