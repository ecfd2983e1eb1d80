import type { entities, facts, spans, tellings, verdicts } from "@/db/schema/facts";

type WithoutVector<Row> = Omit<Row, "embedding" | "embeddingModel">;

export type EntityRow = WithoutVector<typeof entities.$inferSelect>;
export type FactRow = WithoutVector<typeof facts.$inferSelect>;
export type TellingRow = typeof tellings.$inferSelect;
export type SpanRow = typeof spans.$inferSelect;
export type VerdictRow = typeof verdicts.$inferSelect;
