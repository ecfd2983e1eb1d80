import type { EmbeddingBackend } from "../embedding/checked-embedder";
import { prefixesFor } from "../embedding/prefixes";
import { type EmbeddingModelName, formatModelName } from "../model-name";
import { estimateTokens } from "../tokens";
import type { ModelVariables } from "../variables";
import { callProvider } from "./call-provider";
import { providerFor } from "./providers";
import { serviceOf } from "./services";

const TASK_TYPES = { query: "RETRIEVAL_QUERY", document: "RETRIEVAL_DOCUMENT" };

export function remoteEmbedding(name: EmbeddingModelName, env: ModelVariables): EmbeddingBackend {
  const model = providerFor(name, env).embeddingModel(name.id);
  const prefixes = prefixesFor(name.id);
  const { dimensions } = name;
  return {
    name: formatModelName(name),
    dimensions,
    batchTexts: serviceOf(name, env).batchTexts,
    symmetric: name.provider !== "google" && !prefixes,
    async embed(texts, kind, call) {
      const values = texts.map((text) => `${prefixes?.[kind] ?? ""}${text}`);
      const providerOptions = {
        google: { outputDimensionality: dimensions, taskType: prefixes ? undefined : TASK_TYPES[kind] },
        openai: { dimensions },
      };
      const { embeddings, usage } = await callProvider(name, env, call, async (abortSignal) =>
        model.doEmbed({ values, providerOptions, abortSignal }),
      );
      // Gemini does not say how many tokens it embedded.
      return { vectors: embeddings, inputTokens: usage?.tokens ?? estimateTokens(values.join(" ")) };
    },
  };
}
