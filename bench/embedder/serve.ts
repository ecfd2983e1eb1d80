// An OpenAI-compatible embedding server, so that every system gets the same vectors at the same cost.
import { join } from "node:path";
import { pipeline } from "@huggingface/transformers";
import { batches } from "../harness/batches";
import { serveJson } from "../harness/http";
import { DIMENSIONS, EMBEDDING_MODEL } from "./model";
import { bytesOf, VectorCache } from "./vector-cache";

const BATCH_TEXTS = 16;

const folder = String(process.env.CACHE_FOLDER);
const cache = new VectorCache(join(folder, "vectors.bin"));
const model = await pipeline("feature-extraction", EMBEDDING_MODEL, {
  dtype: "q8",
  cache_dir: join(folder, "models"),
  // A second thread spins between calls, on a core that the system being timed needs.
  session_options: { intraOpNumThreads: 1 },
});
let caching = true;
let modelMs = 0;

async function embed(texts: string[]): Promise<Float32Array[]> {
  const missing = caching ? texts.filter((text) => !cache.get(text)) : texts;
  // Texts of like length share a batch, so that little of it is padding.
  const byLength = missing.toSorted((a, b) => a.length - b.length);
  for (const batch of batches(byLength, BATCH_TEXTS)) {
    const started = performance.now();
    const { data } = await model(batch, { pooling: "mean", normalize: true });
    for (const [row, text] of batch.entries()) {
      cache.set(text, (data as Float32Array).slice(row * DIMENSIONS, (row + 1) * DIMENSIONS));
    }
    modelMs += performance.now() - started;
  }
  return texts.flatMap((text) => cache.get(text) ?? []);
}

serveJson({
  "/v1/embeddings": async (body: { input: string | string[]; encoding_format?: string }) => {
    const vectors = await embed([body.input].flat());
    const data = vectors.map((vector, index) => ({
      object: "embedding",
      index,
      embedding: body.encoding_format === "base64" ? bytesOf(vector).toString("base64") : Array.from(vector),
    }));
    const usage = { prompt_tokens: 0, total_tokens: 0 };
    return { object: "list", model: EMBEDDING_MODEL, data, usage };
  },
  "/warm": async (texts: string[]) => {
    await embed(texts);
  },
  "/caching": (on: boolean) => {
    caching = on;
  },
  "/model-ms": () => modelMs,
});
