// An OpenAI-compatible embedding server, so that every system gets the same vectors at the same cost.
import { join } from "node:path";
import { AutoModel, AutoTokenizer, env, mean_pooling } from "@huggingface/transformers";
import { serveJson } from "../harness/http";
import { EMBEDDING_MODEL } from "./model";
import { bytesOf, VectorCache } from "./vector-cache";

/** The length that the model was published with. */
const MAX_TOKENS = 256;

const folder = String(process.env.CACHE_FOLDER);
const cache = new VectorCache(join(folder, "vectors.bin"));
env.cacheDir = join(folder, "models");
const tokenizer = await AutoTokenizer.from_pretrained(EMBEDDING_MODEL);
const model = await AutoModel.from_pretrained(EMBEDDING_MODEL, {
  dtype: "q8",
  // A second thread spins between calls, on a core that the system being timed needs.
  session_options: { intraOpNumThreads: 1 },
});
let caching = true;
let modelMs = 0;

async function embed(texts: string[]): Promise<Float32Array[]> {
  const vectors: Float32Array[] = [];
  for (const text of texts) vectors.push((caching ? cache.get(text) : undefined) ?? (await runModel(text)));
  return vectors;
}

/** One text at a time, as in Soda's own worker: in a batch, a quantised model's vector depends on the other texts. */
async function runModel(text: string): Promise<Float32Array> {
  const started = performance.now();
  const inputs = tokenizer(text, { truncation: true, max_length: MAX_TOKENS });
  const { last_hidden_state } = await model(inputs);
  const vector = mean_pooling(last_hidden_state, inputs.attention_mask).normalize().data as Float32Array;
  cache.set(text, vector);
  modelMs += performance.now() - started;
  return vector;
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
