import { setTimeout as sleep } from "node:timers/promises";
import { MemorySoda, NetworkError } from "@/client";
import { MINUTE_MS } from "@/contract/time";
import { between, type Random } from "../harness/random";
import type { Soda } from "../soda/start";

const WRITERS = 4;

/** The texts that one writer sent to its thread. */
export interface Written {
  dataset: string;
  threadId: string;
  acknowledged: string[];
  /** The batch that was under way at the kill. */
  unanswered: string[];
}

/** Only a kill makes its calls fail, and it repeats none. */
export function patientClient({ url, apiKey }: Soda): MemorySoda {
  return new MemorySoda({ baseUrl: url, apiKey, maxRetries: 0, timeout: 60 * MINUTE_MS });
}

/** Several writers append batches with no pause, and SIGKILL comes at a random time after each has had an answer. */
export async function writeUntilKilled(soda: Soda, dataset: string, random: Random): Promise<Written[]> {
  const client = patientClient(soda);
  let count = 0;

  async function writeBatch(thread: Written): Promise<void> {
    const text = (): string => `Note n${count++}x. ${"It is kept. ".repeat(between(random, 0, 40))}`.trim();
    thread.unanswered = Array.from({ length: between(random, 1, 5) }, text);
    const messages = thread.unanswered.map((content) => ({ role: "user" as const, content }));
    await client.addMessages(thread.threadId, messages);
    thread.acknowledged.push(...thread.unanswered);
  }

  async function begin(): Promise<Written> {
    const { threadId } = await client.createThread({ dataset });
    const thread: Written = { dataset, threadId, acknowledged: [], unanswered: [] };
    await writeBatch(thread);
    return thread;
  }

  async function keepWriting(thread: Written): Promise<void> {
    try {
      for (;;) await writeBatch(thread);
    } catch (error) {
      if (!(error instanceof NetworkError)) throw error;
    }
  }

  const threads = await Promise.all(Array.from({ length: WRITERS }, begin));
  const killing = sleep(between(random, 20, 600)).then(() => soda.kill("SIGKILL"));
  await Promise.all([killing, ...threads.map(keepWriting)]);
  return threads;
}
