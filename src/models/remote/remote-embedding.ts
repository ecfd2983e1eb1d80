import { estimateTokens } from "@/contract/estimate-tokens";
import type { EmbeddingBackend } from "../embedding/checked-embedder";
import { prefixesFor } from "../embedding/prefixes";
import { type EmbeddingModelName, formatModelName } from "../model-name";
import type { TextKind } from "../models";
import type { ModelVariables } from "../variables";
import { callProvider } from "./call-provider";
import { type Embeddings, openaiEmbeddings } from "./openai-embeddings";
import { googleProvider } from "./providers";

const TASK_TYPES = { query: "RETRIEVAL_QUERY", document: "RETRIEVAL_DOCUMENT" };

/** Gemini's free tier counts each text as one of 100 requests a minute, and recalls need their share. */
const GEMINI_BATCH = 50;
/** Text Embeddings Inference refuses more. */
const OPENAI_BATCH = 32;

export function remoteEmbedding(name: EmbeddingModelName, env: ModelVariables): EmbeddingBackend {
  const prefixes = prefixesFor(name.id);
  const { id, dimensions } = name;

  async function request(values: string[], kind: TextKind, abortSignal: AbortSignal): Promise<Embeddings> {
    if (name.provider === "openai") return openaiEmbeddings(env, { model: id, input: values, dimensions }, abortSignal);
    const google = { outputDimensionality: dimensions, taskType: prefixes ? undefined : TASK_TYPES[kind] };
    return googleProvider(env).embeddingModel(id).doEmbed({ values, providerOptions: { google }, abortSignal });
  }

  return {
    name: formatModelName(name),
    dimensions,
    batchTexts: name.provider === "google" ? GEMINI_BATCH : OPENAI_BATCH,
    symmetric: name.provider !== "google" && !prefixes,
    async embed(texts, kind, call) {
      const values = texts.map((text) => `${prefixes?.[kind] ?? ""}${text}`);
      const send = (signal: AbortSignal): Promise<Embeddings> => request(values, kind, signal);
      const { embeddings, usage } = await callProvider({ name, env, call, sent: texts, send });
      // Gemini does not say how many tokens it embedded.
      return { vectors: embeddings, inputTokens: usage?.tokens ?? estimateTokens(values.join(" ")) };
    },
  };
}
