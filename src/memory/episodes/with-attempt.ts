import { isSodaError } from "@/contract/errors";
import type { Services } from "@/memory/core/context";
import { leaseEnd, whileLeased } from "@/memory/core/lease";
import { findThread } from "@/memory/log/find-thread";
import type { LanguageModel, Usage } from "@/models/models";
import { fullAccess } from "@/projects/projects";
import { type Attempt, type ClaimedEpisode, updateOwn } from "./attempt";

export interface Claim {
  projectId: string;
  episode: ClaimedEpisode;
  model: LanguageModel;
  signal?: AbortSignal;
}

/** Runs a claimed step and keeps its lease alive, however slow the model. If the claim is lost, the call is aborted. */
export async function withAttempt(
  services: Services,
  { projectId, episode, model, signal }: Claim,
  run: (attempt: Attempt) => Promise<void>,
): Promise<void> {
  const began = performance.now();
  const ctx = { ...services, access: await fullAccess(services.db, projectId) };
  const { settings } = await findThread(ctx, episode.threadId);
  const abandon = new AbortController();
  const used: Usage[] = [];
  const attempt: Attempt = {
    ctx,
    episode,
    settings,
    model,
    call: (purpose) => ({
      projectId,
      datasetId: episode.datasetId,
      purpose,
      abortSignal: abandon.signal,
      onUsage: purpose === "embed" ? undefined : (usage) => used.push(usage),
    }),
    measure: () => ({
      startedAt: episode.updatedAt.toISOString(),
      durationMs: Math.round(performance.now() - began),
      model: used.at(-1)?.model ?? null,
      inputTokens: used.reduce((sum, usage) => sum + usage.inputTokens, 0),
      outputTokens: used.reduce((sum, usage) => sum + usage.outputTokens, 0),
    }),
  };

  const abort = (): void => abandon.abort();
  function renew(): Promise<void> {
    const end = leaseEnd(services.now());
    return updateOwn(services.db, attempt, { dueAt: end, heldUntil: end }).catch((error: unknown) => {
      if (!isSodaError(error)) throw error;
      abort();
    });
  }

  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  try {
    await whileLeased(renew, () => run(attempt));
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}
