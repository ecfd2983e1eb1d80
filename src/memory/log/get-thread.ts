import { shownScope } from "@/contract/scope";
import type { Thread } from "@/contract/threads";
import type { Context } from "@/memory/core/context";
import { type FoundThread, findThread } from "./find-thread";

export function toThread({ thread, dataset, settings }: FoundThread): Thread {
  return {
    threadId: thread.id,
    dataset: dataset.name,
    key: thread.key,
    scope: shownScope(thread.scope),
    tags: thread.tags,
    metadata: thread.metadata,
    createdAt: thread.createdAt.toISOString(),
    lastActivityAt: thread.lastActivityAt.toISOString(),
    settings: { autoCompactThreshold: thread.autoCompactThreshold, ...settings },
    messageCount: thread.messageCount,
    lastCompactedAt: thread.compactedAt?.toISOString() ?? null,
    lastCompactedSequence: thread.compactedSequence,
    compactionError: thread.compactionError,
  };
}

export async function getThread(ctx: Context, threadId: string): Promise<Thread> {
  return toThread(await findThread(ctx, threadId));
}
