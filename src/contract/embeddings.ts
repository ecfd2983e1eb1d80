import { z } from "zod";
import { datasetName } from "./fields";

export const embeddingProgressInput = z.object({
  dataset: datasetName.optional().describe("Only this dataset. Without one, all that the API key opens."),
});
export type EmbeddingProgressInput = z.output<typeof embeddingProgressInput>;

export const embeddingState = z.object({
  model: z.string().nullable().describe("Null when no embedding model is set."),
  embedded: z.int().describe("Quotes, facts, entities and episodes that have a vector from the model."),
  remaining: z.int().describe("Those that wait for one. Keywords find them meanwhile."),
  refused: z.int().describe("Those whose text the model would not take."),
});
export type EmbeddingState = z.output<typeof embeddingState>;
