import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type Conversation, type Corpus, DEFAULT_DATA_FOLDER, type Question, readJson } from "./corpus";

type RawTurn = {
  speaker: "User" | "Assistant";
  content: string;
  is_query: boolean;
  category_name?: string;
  memory_session_uuids?: string[];
};
type RawSession = { session_uuid: string; current_time: string; dialogue_turns: RawTurn[] };
type RawUser = { _metadata: { person_name: string }; dialogues: RawSession[] };

const MINUTE_MS = 60_000;

/** One corpus for each user. Every question is a turn, and its evidence is whole earlier conversations. */
export function loadRealMem(dataFolder: string = DEFAULT_DATA_FOLDER): Corpus[] {
  const folder = join(dataFolder, "realmem");
  return readdirSync(folder)
    .sort()
    .map((file) => toCorpus(readJson(folder, file)));
}

function toCorpus({ _metadata, dialogues }: RawUser): Corpus {
  const name = `realmem-${_metadata.person_name.toLowerCase()}`;
  const conversations = dialogues.map(toConversation);
  const turnIds = new Map(conversations.map(({ id, turns }) => [id, turns.map((turn) => turn.id)]));
  const questions = dialogues.flatMap(({ session_uuid, dialogue_turns: turns }) =>
    turns.flatMap((turn, position): Question[] => {
      if (!turn.is_query) return [];
      const sessions = [...new Set(turns[position + 1]?.memory_session_uuids)];
      const evidence = sessions.map((id) => ({ turnIds: turnIds.get(id) ?? [] }));
      const turnId = `${session_uuid}:${position + 1}`;
      return [{ text: turn.content, category: String(turn.category_name), chat: name, evidence, turnId }];
    }),
  );
  return { name, conversations, questions };
}

/** The data gives only a day, such as "2025-12-15 (Monday)". A minute for each session keeps a day's in order. */
function toConversation({ session_uuid, current_time, dialogue_turns }: RawSession, order: number): Conversation {
  const [day] = current_time.split(" ");
  return {
    id: session_uuid,
    startedAt: new Date(Date.parse(`${day}T09:00Z`) + order * MINUTE_MS),
    turns: dialogue_turns.map(({ speaker, content }, position) => ({
      id: `${session_uuid}:${position + 1}`,
      role: speaker === "User" ? "user" : "assistant",
      text: content,
    })),
    observations: [],
  };
}
