import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Call, Embedder } from "../models";

const KEPT_QUERIES = 2000;

/**
 * Keeps the vectors of recent queries. A turn asks with the words that it stores, so where a model embeds queries and
 * documents alike, the stored message takes the query's vector. Callers must not write to a vector.
 */
export function reuseVectors(embedder: Embedder, symmetric: boolean): Embedder {
  // Each resolves to undefined if its call fails, and whoever waited for it then makes a call of their own.
  const queries = new LRUCache<string, Promise<Float32Array | undefined>>({ max: KEPT_QUERIES });

  // A hit is quicker than a miss, so sharing across datasets would tell one user what another had asked.
  function keyOf(text: string, { projectId, datasetId }: Call): string {
    return createHash("sha256").update(`${projectId}/${datasetId}/${text}`).digest("base64");
  }

  function keep(key: string, vector: Promise<Float32Array | undefined>): void {
    queries.set(
      key,
      vector.catch(() => {
        queries.delete(key);
        return undefined;
      }),
    );
  }

  return {
    ...embedder,
    async embed(texts, kind, call) {
      if (kind === "document" && !symmetric) return embedder.embed(texts, kind, call);
      const kept = texts.map((text) => queries.get(keyOf(text, call)));
      // With nothing to wait for, a query is noted in this same tick, so that its twin finds it.
      const known = kept.some(Boolean) ? await Promise.all(kept) : [];
      const missing = texts.filter((_, index) => !known[index]);
      const embedding = embedder.embed(missing, kind, call);
      if (kind === "query") {
        for (const [index, text] of missing.entries()) {
          keep(
            keyOf(text, call),
            embedding.then((vectors) => vectors[index]),
          );
        }
      }
      const fresh = (await embedding).values();
      return texts.map((_, index) => known[index] ?? (fresh.next().value as Float32Array));
    },
  };
}
