import type { EmbeddingBackend } from "../embedding/checked-embedder";
import { prefixesFor } from "../embedding/prefixes";
import { formatModelName, type ModelName } from "../model-name";
import { withDeadline } from "../with-deadline";
import { keepLoaded, type Loader } from "./keep-loaded";
import type { Embedding } from "./protocol";
import { LOCAL_TIMEOUT_MS, type LocalHost, workerOptions } from "./worker-options";
import type { WorkerPlan } from "./worker-process";

const QUERIES_SENT_AHEAD = 16;

/**
 * One process embeds everything, since a second would add 150 MB. It takes one text at a time, and a backlog goes last, so a
 * query waits for one of its texts at most.
 */
export function localEmbedding(model: ModelName, host: LocalHost): EmbeddingBackend & Loader {
  const { env, root } = host;
  const name = formatModelName(model);
  const prefixes = prefixesFor(model.id);
  const options = workerOptions(model.id, env, 1);
  const plan: WorkerPlan = { name, root, script: "embedding-worker", options, sentAhead: QUERIES_SENT_AHEAD };
  const { worker, ...loader } = keepLoaded<string, Embedding>(plan, host);
  const timeoutMs = env.MODEL_TIMEOUT_MS ?? LOCAL_TIMEOUT_MS;

  return {
    ...loader,
    name,
    symmetric: !prefixes,
    embed: (texts, kind, { abortSignal, background }) =>
      withDeadline(name, timeoutMs, abortSignal, async (signal) => {
        const loaded = worker();
        const vectors: Float32Array[] = [];
        let inputTokens = 0;
        for (const text of texts) {
          const { vector, tokens } = await loaded.ask(`${prefixes?.[kind] ?? ""}${text}`, {
            signal,
            urgent: !background,
          });
          vectors.push(vector);
          inputTokens += tokens;
        }
        return { vectors, inputTokens };
      }),
  };
}
