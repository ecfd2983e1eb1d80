import { and, count, eq, sql } from "drizzle-orm";
import type { EmbeddingProgressInput, EmbeddingState } from "@/contract/embeddings";
import { datasets } from "@/db/schema/datasets";
import type { Context, Services } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { sources } from "./sources";

/** How far the current embedding model has got with a project, or with one of its datasets. Null with no embedder. */
export async function embeddingProgress(
  { db, models }: Pick<Services, "db" | "models">,
  { projectId, datasetId }: { projectId: string; datasetId?: string },
): Promise<EmbeddingState | null> {
  if (!models.embedder) return null;
  const progress = { model: models.embedder.name, embedded: 0, remaining: 0, refused: 0 };
  for (const { table, hasText } of sources) {
    const state = sql<"remaining" | "refused" | "embedded">`case
      when ${table.embeddingModel} <> ${progress.model} then 'remaining'
      when ${table.embedding} is null then 'refused' else 'embedded' end`;
    const counts = await db
      .select({ state, rows: count() })
      .from(table)
      .innerJoin(datasets, eq(datasets.id, table.datasetId))
      .where(and(eq(datasets.projectId, projectId), datasetId ? eq(datasets.id, datasetId) : undefined, hasText))
      .groupBy(sql`1`);
    for (const { state, rows } of counts) progress[state] += rows;
  }
  return progress;
}

export async function getEmbeddingProgress(ctx: Context, input: EmbeddingProgressInput): Promise<EmbeddingState> {
  const { projectId, onlyDataset } = ctx.access;
  const name = input.dataset ?? onlyDataset;
  const dataset = name === null ? undefined : await findDataset(ctx, name);
  const progress = dataset === null ? null : await embeddingProgress(ctx, { projectId, datasetId: dataset?.id });
  return progress ?? { model: ctx.models.embedder?.name ?? null, embedded: 0, remaining: 0, refused: 0 };
}
