import { and, between, eq } from "drizzle-orm";
import { episodes } from "@/db/schema/episodes";
import { messages } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import { queuedAt } from "./queue";

export interface WindowBounds<Item> {
  maxItems: number;
  maxSize: number;
  sizeOf(item: Item): number;
}

/** Cuts items into runs within the bounds, in order and dropping none. An item above `maxSize` gets a run of its own. */
export function windowsOf<Item>(items: Item[], { maxItems, maxSize, sizeOf }: WindowBounds<Item>): Item[][] {
  const windows: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const size = sizeOf(item);
    const last = windows.at(-1);
    if (last && last.length < maxItems && size <= room) {
      last.push(item);
      room -= size;
    } else {
      windows.push([item]);
      room = maxSize - size;
    }
  }
  return windows;
}

/** The columns of an episode that follow from its messages, which are in order and at least one. */
export function extentOf(window: { sequence: number; createdAt: Date }[]): {
  fromSequence: number;
  toSequence: number;
  messageCount: number;
  startedAt: Date;
  endedAt: Date;
} {
  const sequences = window.map(({ sequence }) => sequence);
  const times = window.map(({ createdAt }) => createdAt.getTime());
  return {
    fromSequence: Math.min(...sequences),
    toSequence: Math.max(...sequences),
    messageCount: window.length,
    startedAt: new Date(Math.min(...times)),
    endedAt: new Date(Math.max(...times)),
  };
}

/** A condition on `messages` and `episodes` together: the message is one of the episode's. */
export const isInEpisode = and(
  eq(episodes.threadId, messages.threadId),
  between(messages.sequence, episodes.fromSequence, episodes.toSequence),
);

/** Makes an episode of each window of a thread's messages, to be summarised. The caller wakes the pipeline. */
export async function addEpisodes(
  change: Change,
  { threadId, scope, createdAt = change.at }: { threadId: string; scope: string; createdAt?: Date },
  windows: { sequence: number; createdAt: Date }[][],
  { skipConflicts = false } = {},
): Promise<void> {
  if (windows.length === 0) return;
  const shared = { datasetId: change.datasetId, threadId, scope, createdAt, tokenCount: 0 };
  const rows = windows.map((window) => ({ ...shared, ...extentOf(window), ...queuedAt(change, "summarise") }));
  const insert = change.tx.insert(episodes).values(rows);
  await (skipConflicts ? insert.onConflictDoNothing() : insert);
}
