import type { facts } from "@/db/schema/facts";
import type { Context } from "@/memory/core/context";
import { factText } from "@/memory/facts/fact-text";
import type { Vectors } from "./find-candidates";

/** The vectors that these facts already have, of the present model. */
export function storedVectors({ models: { embedder } }: Context, batch: (typeof facts.$inferSelect)[]): Vectors | null {
  if (!embedder) return null;
  const embedded = batch.filter((fact) => fact.embeddingModel === embedder.name);
  const byText = new Map(embedded.map((fact) => [factText(fact), fact.embedding]));
  return { model: embedder.name, of: (claim) => byText.get(factText(claim)) ?? undefined };
}
