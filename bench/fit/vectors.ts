import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type EmbedderScale, SCALE_TEXTS, scaleOf } from "@/memory/recall/query/embedder-scale";
import { startEmbedder } from "../embedder/start";
import { VectorCache } from "../embedder/vector-cache";

export type Vectors = { of: (text: string) => Float32Array; scale: EmbedderScale };

/** Embeds those of the texts that the cache on disk lacks. */
export async function loadVectors(cacheFolder: string, texts: Iterable<string>): Promise<Vectors> {
  mkdirSync(cacheFolder, { recursive: true });
  const cache = new VectorCache(join(cacheFolder, "vectors.bin"));
  const { queries, documents } = SCALE_TEXTS;
  const missing = [...new Set([...queries, ...documents, ...texts])].filter((text) => !cache.get(text));
  if (missing.length > 0) {
    console.error(`Embedding ${missing.length} texts.`);
    const embedder = await startEmbedder(cacheFolder);
    await embedder.warm(missing);
    await embedder.stop();
  }
  const of = (text: string): Float32Array => cache.get(text) as Float32Array;
  return { of, scale: scaleOf(queries.map(of), documents.map(of)) };
}
