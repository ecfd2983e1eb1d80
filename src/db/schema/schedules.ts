import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable } from "drizzle-orm/pg-core";
import { instant } from "../columns";
import { datasetId } from "./datasets";
import { threadId } from "./threads";

/** What a thread has that is in no episode yet. When that is due follows from the settings as they are now. */
export const schedules = pgTable(
  "schedules",
  {
    threadId: threadId().primaryKey(),
    datasetId: datasetId(),
    /** No message up to this one will enter a new episode. */
    coveredSequence: integer().notNull().default(0),
    /** The messages of episodes that were deleted before their facts were extracted. `reextractThread` takes them up. */
    unextracted: jsonb().$type<{ fromSequence: number; toSequence: number }[]>().notNull().default([]),
    /** How many later messages may become long-term memory. */
    waiting: integer().notNull(),
    /** When the last of them was written, by the server's clock. */
    idleSince: instant().notNull(),
    /** Whether a newer thread joined the dataset while they waited. */
    joined: boolean().notNull().default(false),
    /** The sweep found nothing due before this, and skips the row until then. Any other update clears it. */
    skippedUntil: instant()
      .notNull()
      .default(sql`'epoch'`)
      .$onUpdate(() => new Date(0)),
  },
  (table) => [
    index().on(table.datasetId),
    // One dataset's queries ask for `<> 0`. With `> 0` the planner may take the sweep's index, and read every dataset's rows.
    index("schedules_waiting").on(table.datasetId).where(sql`${table.waiting} <> 0`),
    index("schedules_sweep").on(table.skippedUntil).where(sql`${table.waiting} > 0`),
  ],
);
