import { isDeepStrictEqual } from "node:util";
import type { MemorySoda } from "@/client";
import type { Written } from "./write";

/** A thread must hold what was acknowledged, in order, and then all or none of the unanswered batch. */
export async function findLosses(client: MemorySoda, threads: Written[]): Promise<string[]> {
  const losses: string[] = [];
  for (const { dataset, threadId, acknowledged, unanswered } of threads) {
    const stored: unknown[] = [];
    for await (const { content } of client.exportThread(threadId)) stored.push(content);
    if (![acknowledged, [...acknowledged, ...unanswered]].some((whole) => isDeepStrictEqual(stored, whole))) {
      losses.push(
        `A thread of ${dataset} holds ${stored.length} messages, and ${acknowledged.length} were acknowledged.`,
      );
    }
    const code = String(/n\d+x/.exec(String(acknowledged.at(-1))));
    const { context } = await client.recall({ dataset, query: code });
    if (!context.includes(code)) losses.push(`Recall does not find the last acknowledged message of ${dataset}.`);
  }
  return losses;
}
