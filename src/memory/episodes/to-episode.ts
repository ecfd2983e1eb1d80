import type { Episode } from "@/contract/episodes";
import { shownScope } from "@/contract/scope";
import type { EpisodeRow } from "./queue";

/** An episode as callers see it. */
export function toEpisode(row: EpisodeRow, owner: { dataset: string; projectId: string }): Episode {
  const waitsToRetry = row.status === "pending" && row.error !== null;
  return {
    episodeId: row.id,
    threadId: row.threadId,
    dataset: owner.dataset,
    projectId: owner.projectId,
    scope: shownScope(row.scope),
    status: row.status,
    summary: row.summary,
    keyLearnings: row.keyLearnings,
    fromSequence: row.fromSequence,
    toSequence: row.toSequence,
    messageCount: row.messageCount,
    tokenCount: row.tokenCount,
    startedAt: row.startedAt.toISOString(),
    endedAt: row.endedAt.toISOString(),
    processingStartedAt: row.processingStartedAt?.toISOString() ?? null,
    processingCompletedAt: row.processingCompletedAt?.toISOString() ?? null,
    nextStep: row.step,
    nextAttemptAt: waitsToRetry ? (row.dueAt?.toISOString() ?? null) : null,
    error: row.error,
    retryCount: row.retryCount,
    steps: row.steps,
    metadata: null,
    createdAt: row.createdAt.toISOString(),
    updatedAt: row.updatedAt.toISOString(),
  };
}
