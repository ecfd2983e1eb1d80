import { setTimeout as sleep } from "node:timers/promises";
import type { MemorySoda } from "@/client";
import type { Corpus } from "../data/corpus";

const EXTRACTION_TIMEOUT_MS = 60_000;

/** Stores each conversation as a thread, and gives each message's turn id. */
export async function loadCorpus(
  client: MemorySoda,
  corpus: Corpus,
  options: { extract: boolean },
): Promise<Map<string, string>> {
  const turnIds = new Map<string, string>();
  for (const { startedAt, turns } of corpus.conversations) {
    const { threadId } = await client.createThread({ dataset: corpus.name });
    const createdAt = startedAt.toISOString();
    const messages = turns.map(({ role, speaker, text }) => ({ role, name: speaker, content: text, createdAt }));
    const stored = await client.addMessages(threadId, messages);
    for (const [position, { messageId }] of stored.entries()) turnIds.set(messageId, String(turns[position]?.id));
    if (!options.extract) continue;
    const { status } = await client.endThread(threadId, { wait: true, timeoutMs: EXTRACTION_TIMEOUT_MS });
    if (status !== "completed") throw new Error(`An episode of ${corpus.name} is ${status}, not completed.`);
  }
  return turnIds;
}

/** Waits until the embedder is up and every item of the dataset has its vector. */
export async function untilEmbedded(client: MemorySoda, dataset: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const { degraded } = await client.recall({ dataset, query: "Is everything embedded?" });
    if (degraded.length === 0 || degraded.includes("no_embedder")) return;
    if (attempt % 60 === 0) console.error(`Still waiting for ${dataset}: ${degraded.join(", ")}.`);
    await sleep(1000);
  }
}
