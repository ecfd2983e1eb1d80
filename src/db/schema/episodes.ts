import { index, integer, jsonb, pgTable, text, uniqueIndex } from "drizzle-orm/pg-core";
import { embedded, instant, primaryId, version } from "../columns";
import { datasetId } from "./datasets";
import { threadId } from "./threads";

export const episodes = pgTable(
  "episodes",
  {
    id: primaryId(),
    datasetId: datasetId(),
    threadId: threadId(),
    scope: text().notNull(),
    fromSequence: integer().notNull(),
    toSequence: integer().notNull(),
    status: text({ enum: ["pending", "processing", "completed", "failed"] }).notNull(),
    summary: text(),
    keyLearnings: jsonb().$type<string[]>().notNull().default([]),
    messageCount: integer().notNull(),
    tokenCount: integer().notNull(),
    startedAt: instant().notNull(),
    endedAt: instant().notNull(),
    processingStartedAt: instant(),
    processingCompletedAt: instant(),
    error: text(),
    retryCount: integer().notNull().default(0),
    createdAt: instant().notNull(),
    updatedAt: instant().notNull(),
    version: version(),
    ...embedded(),
  },
  (table) => [
    uniqueIndex().on(table.threadId, table.fromSequence),
    index().on(table.datasetId, table.version),
    index().on(table.embeddingModel),
  ],
);
