import { type Corpus, DEFAULT_DATA_FOLDER, type Question, readJson, type Turn } from "./corpus";

type RawPreference = { preference: string; question: string };
type RawMessage = { role: "user" | "assistant"; content: string };

const DATASETS = 10;
const PREFERENCES_PER_TOPIC = 2;

/** Each corpus holds its own two preferences from every topic, and after them the same unrelated chats. */
export function loadPrefEval(dataFolder: string = DEFAULT_DATA_FOLDER, { withChats = true } = {}): Corpus[] {
  const topics = readJson<Record<string, RawPreference[]>>(dataFolder, "prefeval", "preferences.json");
  const chats = readJson<RawMessage[][]>(dataFolder, "prefeval", "chats.json").map((messages, chat) =>
    messages.map(({ role, content }, position): Turn => ({ id: `chat-${chat}:${position + 1}`, role, text: content })),
  );
  return Array.from({ length: DATASETS }, (_, dataset) => {
    const name = `prefeval-${dataset + 1}`;
    const first = dataset * PREFERENCES_PER_TOPIC;
    const stated = Object.entries(topics).flatMap(([topic, all]) =>
      all
        .slice(first, first + PREFERENCES_PER_TOPIC)
        .map((raw, position) => ({ ...raw, topic, id: `${topic}:${position}` })),
    );
    const threads = [
      ...stated.map(({ id, preference }): Turn[] => [{ id, role: "user", text: preference }]),
      ...(withChats ? chats : []),
    ];
    const conversations = threads.map((turns, day) => ({
      id: `day-${day + 1}`,
      startedAt: new Date(Date.UTC(2024, 0, 1 + day, 12)),
      turns,
      observations: [],
    }));
    const questions = stated.map(
      ({ id, topic, question }): Question => ({
        text: question,
        category: topic,
        chat: name,
        evidence: [{ turnIds: [id] }],
        unwanted: stated.filter((other) => other.topic !== topic).map((other) => other.preference),
      }),
    );
    return { name, conversations, questions };
  });
}
