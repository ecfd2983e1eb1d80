import type { Degradation } from "@/contract/recall";
import { describeError } from "@/db/describe-error";
import type { Context } from "@/memory/core/context";
import type { Embedder } from "@/models/models";
import { isWait } from "@/models/waits";
import { canRead, type EmbedderScale, learnScale } from "./embedder-scale";

export interface ScaledVector extends Pick<EmbedderScale, "unrelated" | "sensitive"> {
  values: Float32Array;
}

export interface QueryEmbedding {
  /** One for each text, or none. A text that the embedder cannot read has null. */
  vectors: (ScaledVector | null)[];
  degraded: Degradation[];
}

/** Waits for an embedding that is under way, until `deadlineMs` after it began. */
export type EmbeddingWait = (deadlineMs: number) => Promise<QueryEmbedding>;

export const NO_EMBEDDING: EmbeddingWait = async () => ({ vectors: [], degraded: [] });

export function scaled(text: string, values: Float32Array, scale: EmbedderScale): ScaledVector | null {
  return canRead(scale, text) ? { values, unrelated: scale.unrelated, sensitive: scale.sensitive } : null;
}

/** A server learns it once, beside its first query. It goes on when that query gives up, and starts again if it fails. */
function knownScale({ caches, access }: Context, embedder: Embedder): Promise<EmbedderScale> {
  const scales = caches.get("embedder scales", () => new Map<string, Promise<EmbedderScale>>());
  const known = scales.get(embedder.name);
  if (known) return known;
  const scale = learnScale(embedder, { projectId: access.projectId, datasetId: null, purpose: "embed" });
  scales.set(embedder.name, scale);
  scale.catch(() => scales.delete(embedder.name));
  return scale;
}

/** Starts at once, so that the embedder works while the database does. Its failure is never recall's failure. */
export function embedQuery(ctx: Context, datasetId: string | null, texts: string[]): EmbeddingWait {
  const { embedder } = ctx.models;
  if (texts.length === 0) return NO_EMBEDDING;
  if (!embedder) return async () => ({ vectors: [], degraded: ["no_embedder"] });

  const startedAt = performance.now();
  const abort = new AbortController();
  const call = { projectId: ctx.access.projectId, datasetId, purpose: "embed" as const, abortSignal: abort.signal };
  const embedding = Promise.all([embedder.embed(texts, "query", call), knownScale(ctx, embedder)]).then(
    ([vectors, scale]): QueryEmbedding => ({
      vectors: vectors.map((values, at) => scaled(texts[at] as string, values, scale)),
      degraded: [],
    }),
    (error): QueryEmbedding => {
      const isExpected = abort.signal.aborted || isWait(error);
      if (!isExpected) ctx.log.warn({ error: describeError(error) }, "A query could not be embedded.");
      return { vectors: [], degraded: ["embedder_failed"] };
    },
  );
  return (deadlineMs) =>
    new Promise((resolve) => {
      const giveUp = (): void => {
        resolve({ vectors: [], degraded: ["embedder_late"] });
        abort.abort();
      };
      const timer = setTimeout(giveUp, Math.max(0, startedAt + deadlineMs - performance.now()));
      embedding.then(resolve).finally(() => clearTimeout(timer));
    });
}
