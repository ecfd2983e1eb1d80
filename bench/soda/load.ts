import { setTimeout as sleep } from "node:timers/promises";
import type { MemorySoda, NewMessage } from "@/client";
import type { Conversation, Corpus, Turn } from "../data/corpus";

const EXTRACTION_TIMEOUT_MS = 60_000;
const POLL_MS = 50;

export function toMessage({ role, speaker, text }: Turn, conversation?: Conversation): NewMessage {
  return { role, name: speaker, content: text, createdAt: conversation?.startedAt.toISOString() };
}

/** Stores each conversation as a thread. */
export async function loadCorpus(client: MemorySoda, corpus: Corpus, options: { extract: boolean }): Promise<void> {
  for (const conversation of corpus.conversations) {
    const { threadId } = await client.createThread({ dataset: corpus.name });
    await client.addMessages(
      threadId,
      conversation.turns.map((turn) => toMessage(turn, conversation)),
    );
    if (!options.extract) continue;
    const { status } = await client.endThread(threadId, { wait: true, timeoutMs: EXTRACTION_TIMEOUT_MS });
    if (status !== "completed") throw new Error(`An episode of ${corpus.name} is ${status}, not completed.`);
  }
}

/** Stores each conversation as a note of paragraphs. It has no title or key, since the peers are given none. */
export async function loadNotes(client: MemorySoda, corpus: Corpus): Promise<void> {
  for (const { turns } of corpus.conversations) {
    await client.putNote(corpus.name, { text: turns.map(({ text }) => text).join("\n\n") });
  }
}

/** Waits until every item of the dataset has its vector. */
export async function untilEmbedded(client: MemorySoda, dataset: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const { remaining } = await client.getEmbeddingProgress({ dataset });
    if (remaining === 0) return;
    if (attempt % 100 === 0) console.error(`${remaining} items of ${dataset} still wait for a vector.`);
    await sleep(POLL_MS * Math.min(attempt, 10));
  }
}
