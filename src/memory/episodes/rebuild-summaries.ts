import { and, eq, inArray, isNotNull, ne } from "drizzle-orm";
import { NO_VECTOR } from "@/db/columns";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { messages } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import { queuedAt, stamp, wakeNextEpisode } from "./queue";
import { isInEpisode } from "./windows";

/**
 * Blanks the summaries that covered these messages, and queues them to be written again from what is left. Call it
 * when messages are withheld, retired or deleted, while their rows still exist.
 */
export async function rebuildSummaries(change: Change, messageIds: string[]): Promise<void> {
  if (messageIds.length === 0) return;
  await discardExtractions(change);
  const covering = change.tx
    .select({ id: episodes.id })
    .from(messages)
    .innerJoin(episodes, isInEpisode)
    .where(isAnyOf(messages.id, messageIds));
  await change.tx
    .update(episodes)
    .set({
      ...queuedAt(change, "summarise"),
      summary: null,
      keyLearnings: [],
      ...NO_VECTOR,
      resumeAt: null,
    })
    .where(and(eq(episodes.datasetId, change.datasetId), inArray(episodes.id, covering)));
  await wakeNextEpisode(change);
}

/** Any uncommitted extraction in the dataset may hold the deleted words, from an earlier message or a known entity. */
export async function discardExtractions(change: Change): Promise<void> {
  const extracting = and(isNotNull(episodes.attempt), ne(episodes.step, "summarise"));
  const ofDataset = eq(episodes.datasetId, change.datasetId);
  const restart = { statements: null, resumeAt: null };
  await change.tx
    .update(episodes)
    .set({ ...queuedAt(change, "extract"), ...restart })
    .where(and(ofDataset, extracting));
  await change.tx
    .update(episodes)
    .set({ step: "extract", ...restart, ...stamp(change) })
    .where(and(ofDataset, isNotNull(episodes.statements)));
}
