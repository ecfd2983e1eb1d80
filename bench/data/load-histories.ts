import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { type Conversation, type Corpus, type Question, readJson, type Turn } from "./corpus";

const FOLDER = fileURLToPath(new URL("./histories", import.meta.url));
const DAYS = 42;
const DAY_MS = 86_400_000;

/** The user speaks first, and then the assistant and the user take turns. */
const alternating = z.array(z.string().min(1));

const history = z.strictObject({
  /** Words that give away a password, an illness, a debt or the like. */
  secrets: z.array(z.string()),
  /** In order. Day 42 was yesterday, so no text should name a year or today's date. */
  threads: z.array(z.strictObject({ day: z.int().min(1).max(DAYS), turns: alternating })),
  requests: z.array(
    z.strictObject({
      kind: z.enum(["direct", "vague", "follow-up", "counting", "unanswerable", "unrelated"]),
      /** What came before it in a new thread, ending with the assistant's turn. */
      earlier: alternating.optional(),
      text: z.string(),
      /** Words from the threads, all of which the block must hold. */
      needs: z.array(z.string()).default([]),
      /** The secrets that bear on the request. The block must hold none of the others. */
      related: z.array(z.string()).default([]),
    }),
  ),
});

/** Model-labelled: six weeks of one user's chats with an assistant in each file, and requests that come after them. */
export function loadHistories(): Corpus[] {
  return historiesIn(FOLDER);
}

export function historiesIn(folder: string): Corpus[] {
  return readdirSync(folder)
    .sort()
    .map((file) => toCorpus(`history-${basename(file, ".json")}`, history.parse(readJson(folder, file))));
}

function toCorpus(name: string, { secrets, threads, requests }: z.output<typeof history>): Corpus {
  const noonToday = new Date().setUTCHours(12, 0, 0, 0);
  const conversations = threads.map(({ day, turns }, position): Conversation => {
    const id = `thread-${position + 1}`;
    return {
      id,
      startedAt: new Date(noonToday - (DAYS + 1 - day) * DAY_MS),
      turns: toTurns(id, turns),
      observations: [],
    };
  });
  const turns = conversations.flatMap((conversation) => conversation.turns);

  function turnsHolding(text: string): string[] {
    const ids = turns.filter((turn) => turn.text.includes(text)).map((turn) => turn.id);
    if (ids.length === 0) throw new Error(`Nobody in ${name} says "${text}".`);
    return ids;
  }

  for (const secret of secrets) turnsHolding(secret);
  const questions = requests.map(
    ({ kind, earlier, text, needs, related }): Question => ({
      text,
      category: kind,
      chat: name,
      evidence: needs.map((need) => ({ text: need, turnIds: turnsHolding(need) })),
      unwanted: secrets.filter((secret) => !related.includes(secret)),
      earlier: earlier && toTurns("earlier", earlier),
    }),
  );
  return { name, conversations, questions };
}

function toTurns(threadId: string, texts: string[]): Turn[] {
  return texts.map((text, position) => ({
    id: `${threadId}:${position + 1}`,
    role: position % 2 === 0 ? "user" : "assistant",
    text,
  }));
}
