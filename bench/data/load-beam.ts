import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type Conversation, type Corpus, DEFAULT_DATA_FOLDER, eachTurn, type Question, readJson } from "./corpus";

type RawMessage = { id: number; role: "user" | "assistant"; content: string };
type RawIds = number | RawIds[];
type RawQuestion = { question: string; source_chat_ids?: RawIds[] | Record<string, RawIds[]> };
type RawChat = { chat: { turns: RawMessage[][] }[]; questions: Record<string, RawQuestion[]> };

export const INSTRUCTION_CATEGORY = "instruction_following";

/** The generator ends a user's message with its place in the plan, such as "->-> 1,1". */
const GENERATOR_SUFFIX = /\s*->->[^\n]*\s*$/;

/** One corpus for each chat, and one conversation for each batch, a month apart. */
export function loadBeam(dataFolder: string = DEFAULT_DATA_FOLDER): Corpus[] {
  const folder = join(dataFolder, "beam");
  const files = readdirSync(folder).sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
  return files.map((file) => toCorpus(`beam-${basename(file, ".json")}`, readJson(folder, file)));
}

function toCorpus(name: string, raw: RawChat): Corpus {
  const conversations = raw.chat.map(
    (batch, month): Conversation => ({
      id: `batch-${month + 1}`,
      startedAt: new Date(Date.UTC(2024, 2 + month, 15, 12)),
      turns: batch.turns.flat().map(({ id, role, content }) => ({
        id: String(id),
        role,
        text: role === "user" ? content.replace(GENERATOR_SUFFIX, "") : content,
      })),
      observations: [],
    }),
  );
  const turns = conversations.flatMap((conversation) => conversation.turns);
  const userIds = new Set(turns.filter((turn) => turn.role === "user").map((turn) => turn.id));
  const byUser = (ids: RawIds = []): string[] =>
    Array.isArray(ids) ? ids.flatMap((each) => byUser(each)) : [String(ids)].filter((id) => userIds.has(id));

  const questions = Object.entries(raw.questions).flatMap(([category, asked]) =>
    asked.map(({ question, source_chat_ids }): Question => {
      const sources = Object.fromEntries(Object.entries(source_chat_ids ?? {}));
      const update = { oldIds: byUser(sources.original_info), newIds: byUser(sources.updated_info) };
      return {
        text: question,
        category,
        chat: name,
        evidence: eachTurn(byUser(Object.values(sources))),
        ...(update.oldIds.length > 0 && update.newIds.length > 0 && { update }),
      };
    }),
  );
  return { name, conversations, questions: questions.filter((question) => question.evidence.length > 0) };
}
