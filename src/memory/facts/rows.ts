import { getTableColumns } from "drizzle-orm";
import { entities, facts, type spans, type tellings, type verdicts } from "@/db/schema/facts";

type WithoutVector<Row> = Omit<Row, "embedding" | "embeddingModel">;

export type EntityRow = WithoutVector<typeof entities.$inferSelect>;
export type FactRow = WithoutVector<typeof facts.$inferSelect>;
export type TellingRow = typeof tellings.$inferSelect;
export type SpanRow = typeof spans.$inferSelect;
export type VerdictRow = typeof verdicts.$inferSelect;

function withoutVector<Columns extends Record<"embedding" | "embeddingModel", unknown>>(
  columns: Columns,
): WithoutVector<Columns> {
  const { embedding: _vector, embeddingModel: _model, ...rest } = columns;
  return rest;
}

export const entityColumns = withoutVector(getTableColumns(entities));
export const factColumns = withoutVector(getTableColumns(facts));
