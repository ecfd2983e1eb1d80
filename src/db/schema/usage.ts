import { bigint, date, doublePrecision, index, pgTable, text, unique, uuid } from "drizzle-orm/pg-core";
import { datasets } from "./datasets";
import { projectId } from "./projects";

const total = () => bigint({ mode: "number" }).notNull();

/** Calls to models, summed by UTC day, so that the table grows with time and not with traffic. */
export const modelUsage = pgTable(
  "model_usage",
  {
    projectId: projectId(),
    day: date().notNull(),
    datasetId: uuid().references(() => datasets.id, { onDelete: "cascade" }),
    model: text().notNull(),
    purpose: text().notNull(),
    calls: total(),
    failures: total(),
    inputTokens: total(),
    outputTokens: total(),
    ms: doublePrecision().notNull(),
  },
  (table) => [
    unique("model_usage_key")
      .on(table.projectId, table.day, table.datasetId, table.model, table.purpose)
      .nullsNotDistinct(),
    index().on(table.datasetId),
  ],
);
