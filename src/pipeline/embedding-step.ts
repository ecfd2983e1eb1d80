import { isSodaError } from "@/contract/errors";
import { describeError } from "@/db/describe-error";
import type { Services } from "@/memory/core/context";
import { embedBacklog } from "@/memory/index/embeddings/embed-backlog";
import type { Models } from "@/models/models";
import { type Outcome, STOP } from "./job";

const PAUSE_MS = 30_000;
/** Short, because a shutdown waits for it. */
const BUDGET_MS = 2000;

/** Every write wakes this job, so an embedder that is down or rate-limited would be asked again at each one. */
const pausedUntil = new WeakMap<Models, number>();

/** Embeds for a while. After a failure it pauses, and the sweep starts it again. */
export async function runEmbeddingStep(services: Services): Promise<Outcome> {
  const { models, log, now } = services;
  if (now().getTime() < (pausedUntil.get(models) ?? 0)) return STOP;
  try {
    const { more } = await embedBacklog(services, { budgetMs: BUDGET_MS });
    return more ? { kind: "continue", step: "embed" } : STOP;
  } catch (error) {
    const waitMs = isSodaError(error) ? error.details.retryAfterMs : undefined;
    if (waitMs === undefined) log.warn({ error: describeError(error) }, "Embedding failed, and will be tried again.");
    pausedUntil.set(models, now().getTime() + (waitMs ?? PAUSE_MS));
    return STOP;
  }
}
