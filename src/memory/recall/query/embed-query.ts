import { isSodaError } from "@/contract/errors";
import type { Degradation } from "@/contract/recall";
import { describeError } from "@/db/describe-error";
import type { Context } from "@/memory/core/context";

export interface QueryEmbedding {
  vector: Float32Array | null;
  degraded: Degradation[];
}

/** Waits for an embedding that is under way, until `deadlineMs` after it began. */
export type EmbeddingWait = (deadlineMs: number) => Promise<QueryEmbedding>;

export const NOT_EMBEDDED: EmbeddingWait = async () => ({ vector: null, degraded: [] });

/** Starts at once, so that the embedder works while the database does. Its failure is never recall's failure. */
export function embedQuery(ctx: Context, datasetId: string, text: string): EmbeddingWait {
  const { embedder } = ctx.models;
  if (text === "") return NOT_EMBEDDED;
  if (!embedder) return async () => ({ vector: null, degraded: ["no_embedder"] });

  const startedAt = performance.now();
  const abort = new AbortController();
  const call = { projectId: ctx.access.projectId, datasetId, purpose: "embed" as const, abortSignal: abort.signal };
  const embedding = embedder.embed([text], "query", call).then(
    ([vector]): QueryEmbedding => ({ vector: vector ?? null, degraded: [] }),
    (error): QueryEmbedding => {
      const isExpected = abort.signal.aborted || (isSodaError(error) && error.details.retryAfterMs !== undefined);
      if (!isExpected) ctx.log.warn({ error: describeError(error) }, "A query could not be embedded.");
      return { vector: null, degraded: ["embedder_failed"] };
    },
  );
  return (deadlineMs) =>
    new Promise((resolve) => {
      const giveUp = (): void => {
        resolve({ vector: null, degraded: ["embedder_late"] });
        abort.abort();
      };
      const timer = setTimeout(giveUp, Math.max(0, startedAt + deadlineMs - performance.now()));
      embedding.then(resolve).finally(() => clearTimeout(timer));
    });
}
