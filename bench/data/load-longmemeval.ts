import {
  type Conversation,
  type Corpus,
  DEFAULT_DATA_FOLDER,
  type Evidence,
  eachTurn,
  type Question,
  readJson,
} from "./corpus";

type RawQuestion = {
  question_id: string;
  question: string;
  answer: string;
  question_type: string;
  haystack_dates: string[];
  haystack_session_ids: string[];
  haystack_sessions: { role: "user" | "assistant"; content: string; has_answer?: boolean }[][];
};

export const ASSISTANT_CATEGORY = "single-session-assistant";

/** Where an answer is a sentence that nobody said, these are the words of it that the assistant did say. */
const ANSWER_WORDS: Record<string, string[]> = {
  "7161e7e2": ["8 am - 4 pm", "Sunday | Admon"],
  "89527b6b": ["blue scaly body"],
  e9327a54: ["Sugar Factory"],
  "6ae235be": ["Atmospheric distillation", "fluid catalytic cracking", "alkylation", "hydrotreating"],
  ceb54acb: ["sexual fixations", "problematic sexual behaviors", "sexual impulsivity", "compulsive sexuality"],
};

/** One corpus, in which every question's conversations are distractors for the rest. */
export function loadLongMemEval(dataFolder: string = DEFAULT_DATA_FOLDER): Corpus[] {
  const raw = readJson<RawQuestion[]>(dataFolder, "longmemeval", "oracle-subset.json");
  const conversations = raw.flatMap(toConversations).sort((a, b) => a.startedAt.getTime() - b.startedAt.getTime());
  const questions = raw.map(toQuestion).filter((question) => question.evidence.length > 0);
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
  const marked = raw.haystack_sessions.flatMap((turns, session) =>
    turns.flatMap((turn, position) => (turn.has_answer ? [turnId(raw, session, position)] : [])),
  );
  const evidence = raw.question_type === ASSISTANT_CATEGORY ? answerOf(raw) : eachTurn(marked);
  return { text: raw.question, category: raw.question_type, chat: raw.question_id, evidence };
}

function answerOf(raw: RawQuestion): Evidence[] {
  const turns = toConversations(raw).flatMap((conversation) => conversation.turns);
  return (ANSWER_WORDS[raw.question_id] ?? [raw.answer.replace(/\.$/, "")]).map((text) => {
    const holders = turns.filter((turn) => turn.text.toLowerCase().includes(text.toLowerCase()));
    return { text, turnIds: holders.map((turn) => turn.id) };
  });
}

function turnId(raw: RawQuestion, session: number, position: number): string {
  return `${raw.haystack_session_ids[session]}:${position + 1}`;
}

/** "2023/05/25 (Thu) 20:21", read as UTC. */
function parseSessionTime(text: string): Date {
  return new Date(`${text.replace(/ \(\w+\)/, "")} UTC`);
}
