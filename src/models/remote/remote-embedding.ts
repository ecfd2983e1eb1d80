import { estimateTokens } from "@/contract/estimate-tokens";
import type { EmbeddingBackend } from "../embedding/checked-embedder";
import { prefixesFor } from "../embedding/prefixes";
import { type EmbeddingModelName, formatModelName } from "../model-name";
import type { TextKind } from "../models";
import type { ModelVariables } from "../variables";
import { callProvider } from "./call-provider";
import { type Embeddings, geminiEmbeddings, openaiEmbeddings } from "./request-embeddings";

const TASK_TYPES = { query: "RETRIEVAL_QUERY", document: "RETRIEVAL_DOCUMENT" };

/** Gemini's free tier counts each text as one of 100 requests a minute, and recalls need their share. */
const GEMINI_BATCH = 50;
/** Text Embeddings Inference refuses more. */
const OPENAI_BATCH = 32;

export function remoteEmbedding(name: EmbeddingModelName, env: ModelVariables): EmbeddingBackend {
  const prefixes = prefixesFor(name.id);
  const { id, dimensions } = name;

  function request(texts: string[], kind: TextKind, signal: AbortSignal): Promise<Embeddings> {
    const asked = { model: id, texts, dimensions, signal };
    if (name.provider === "openai") return openaiEmbeddings(env, asked);
    return geminiEmbeddings(env, asked, prefixes ? undefined : TASK_TYPES[kind]);
  }

  return {
    name: formatModelName(name),
    dimensions,
    batchTexts: name.provider === "google" ? GEMINI_BATCH : OPENAI_BATCH,
    symmetric: name.provider !== "google" && !prefixes,
    async embed(texts, kind, call) {
      const values = texts.map((text) => `${prefixes?.[kind] ?? ""}${text}`);
      const send = (signal: AbortSignal): Promise<Embeddings> => request(values, kind, signal);
      const { embeddings, tokens } = await callProvider({ name, env, call, sent: texts, send });
      return { vectors: embeddings, inputTokens: tokens ?? estimateTokens(values.join(" ")) };
    },
  };
}
