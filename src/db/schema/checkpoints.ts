import { doublePrecision, index, integer, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import type { Reference } from "@/contract/working-memory";
import { instant, jsonText, primaryId } from "../columns";
import { threadId } from "./threads";

/** One line of a checkpoint, standing for a message that no summary covers. */
export interface Preview extends Reference {
  isHuman: boolean;
  line: string;
}

/** What stands in a prompt for a thread's messages up to `toSequence`. Earlier ones stay, to fall back on. */
export const checkpoints = pgTable(
  "checkpoints",
  {
    id: primaryId(),
    threadId: threadId(),
    toSequence: integer().notNull(),
    /** A model's summary of the messages up to `summarisedSequence`. Previews stand for the rest. */
    summary: text().notNull(),
    summarisedSequence: integer().notNull(),
    previews: jsonText<Preview[]>().notNull(),
    /** What the prompt shows, and what that costs. */
    text: text().notNull(),
    tokens: integer().notNull(),
    /** What the covered messages would have cost. */
    sourceTokens: doublePrecision().notNull(),
    /** The human message that was then the latest, if it is covered: it is shown word for word all the same. */
    keptSequence: integer(),
    /** The tail's messages up to here show as previews, since the budget had no room for them whole. */
    squeezedSequence: integer().notNull(),
    createdAt: instant().notNull(),
  },
  (table) => [uniqueIndex().on(table.threadId, table.toSequence)],
);

export type CheckpointRow = typeof checkpoints.$inferSelect;

/** A summary under way. It has read up to `offset` in message `sequence`, and ends with `toSequence`. */
export interface Draft {
  summary: string;
  sequence: number;
  offset: number;
  toSequence: number;
  /** What the messages up to `toSequence` would cost in a prompt. */
  sourceTokens: number;
}

/** A thread that may need a checkpoint. */
export const checkpointJobs = pgTable(
  "checkpoint_jobs",
  {
    threadId: threadId().primaryKey(),
    /** A claim moves it ahead, so the job of a process that died falls due again. */
    dueAt: instant().notNull(),
    claimId: uuid(),
    failures: integer().notNull().default(0),
    draft: jsonText<Draft>(),
  },
  (table) => [index().on(table.dueAt)],
);
