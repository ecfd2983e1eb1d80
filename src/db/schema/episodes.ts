import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { EPISODE_STATUSES, EPISODE_STEPS, type StepRun } from "@/contract/episodes";
import { embedded, instant, jsonText, primaryId, version } from "../columns";
import { datasetId } from "./datasets";
import { threadId } from "./threads";

/** A place in a thread: a message, and an offset into its spoken text. */
export interface Position {
  sequence: number;
  offset: number;
}

export const episodes = pgTable(
  "episodes",
  {
    id: primaryId(),
    datasetId: datasetId(),
    threadId: threadId(),
    scope: text().notNull(),
    fromSequence: integer().notNull(),
    toSequence: integer().notNull(),
    status: text({ enum: EPISODE_STATUSES }).notNull(),
    summary: text(),
    keyLearnings: jsonb().$type<string[]>().notNull().default([]),
    messageCount: integer().notNull(),
    tokenCount: integer().notNull(),
    startedAt: instant().notNull(),
    endedAt: instant().notNull(),
    processingStartedAt: instant(),
    /** The first completion. Rebuilding the summary or extracting again does not move it. */
    processingCompletedAt: instant(),
    /** The step to run next. Null once completed. */
    step: text({ enum: EPISODE_STEPS }),
    /** Where the next step goes on, in an episode too long for one call. Null for the start. */
    resumeAt: jsonb().$type<Position>(),
    /** What was extracted and is not yet committed. It holds users' words, so commits and deletions erase it. */
    statements: jsonText<unknown[]>(),
    /** Whether its facts are committed. If so, a new summary is not followed by extraction. */
    learnt: boolean().notNull().default(false),
    /** The earliest that the step may run. Null once completed or failed. */
    dueAt: instant(),
    /** Names the run of the step that is under way. A run that finds another value here commits nothing. */
    attempt: uuid(),
    /** Until then no other episode of the dataset starts: this one is running, or waiting out a rate limit. */
    heldUntil: instant(),
    error: text(),
    retryCount: integer().notNull().default(0),
    steps: jsonb().$type<StepRun[]>().notNull().default([]),
    createdAt: instant().notNull(),
    updatedAt: instant().notNull(),
    version: version(),
    ...embedded(),
  },
  (table) => [
    uniqueIndex().on(table.threadId, table.fromSequence),
    index().on(table.datasetId, table.version),
    index().on(table.datasetId, table.endedAt, table.id),
    index("episodes_queue")
      .on(table.datasetId, table.createdAt, table.fromSequence)
      .where(sql`${table.dueAt} is not null`),
    index("episodes_held").on(table.datasetId).where(sql`${table.heldUntil} is not null`),
    index("episodes_completed").on(table.updatedAt).where(sql`${table.status} = 'completed'`),
    index().on(table.embeddingModel, table.datasetId),
  ],
);
