import { describeError } from "@/db/describe-error";
import type { Services } from "@/memory/core/context";
import { embedBacklog } from "@/memory/index/embeddings/embed-backlog";
import { retryAfterOf } from "@/models/waits";
import { type Outcome, STOP } from "./job";

const PAUSE_MS = 30_000;
/** Short, because a shutdown waits for it. */
const BUDGET_MS = 2000;

/**
 * Every write wakes this job, so an embedder that is down or rate-limited would be asked again at each one. `error` is
 * why this process's last try failed.
 */
export function embeddingPause({ caches }: Services): { from: number; until: number; error?: string } {
  return caches.get("embedding pause", () => ({ from: 0, until: 0 }));
}

/** For when a local model has loaded. What was stored meanwhile need not wait out the pause. */
export function resumeEmbedding(services: Services): void {
  embeddingPause(services).until = 0;
  services.wake({ kind: "embeddings", dueNow: true });
}

/** Embeds for a while. It waits out a rate limit. After another failure it pauses, until a write or the sweep. */
export async function runEmbeddingStep(services: Services): Promise<Outcome> {
  const { log, now } = services;
  const pause = embeddingPause(services);
  const time = now().getTime();
  if (pause.from <= time && time < pause.until) return STOP;
  try {
    const { more } = await embedBacklog(services, { budgetMs: BUDGET_MS });
    pause.error = undefined;
    return more ? { kind: "continue", step: "embed" } : STOP;
  } catch (error) {
    const waitMs = retryAfterOf(error);
    if (waitMs === undefined) log.warn({ error: describeError(error) }, "Embedding failed, and will be tried again.");
    pause.error = waitMs === undefined ? describeError(error) : undefined;
    pause.from = time;
    pause.until = now().getTime() + (waitMs ?? PAUSE_MS);
    return waitMs === undefined ? STOP : { kind: "sleep", ms: waitMs };
  }
}
