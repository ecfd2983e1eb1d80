import type { EmbeddingProgressInput, EmbeddingState } from "@/contract/embeddings";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { embeddingProgress } from "./embedding-progress";

export async function getEmbeddingProgress(ctx: Context, input: EmbeddingProgressInput): Promise<EmbeddingState> {
  const { projectId, onlyDataset } = ctx.access;
  const name = input.dataset ?? onlyDataset;
  const dataset = name === null ? undefined : await findDataset(ctx, name);
  const progress = dataset === null ? null : await embeddingProgress(ctx, { projectId, datasetId: dataset?.id });
  return progress ?? { model: ctx.models.embedder?.name ?? null, embedded: 0, remaining: 0, refused: 0 };
}
