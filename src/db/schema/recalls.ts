import { bigint, date, index, integer, jsonb, pgTable, primaryKey, real, text, uuid } from "drizzle-orm/pg-core";
import type { LoggedOptions } from "@/contract/inspect/recalls";
import type { Degradation, Outcome } from "@/contract/recall";
import { instant, primaryId } from "../columns";
import { datasetId } from "./datasets";
import { projectId } from "./projects";

/** What a recall served, by id alone, so that deleting an item leaves none of its words here. */
export interface Served {
  facts: { id: string; reason: Outcome }[];
  /** `id` is a passage's. `parts` are the offsets of its sentences that were served, unless all were. */
  quotes: { id: string; reason: Outcome; parts?: { start: number; end: number }[] }[];
  /** `id` is a note passage's. Absent if there were none. */
  notes?: { id: string; reason: Outcome }[];
  episodes: string[];
}

export const recalls = pgTable(
  "recalls",
  {
    id: primaryId(),
    datasetId: datasetId(),
    threadId: uuid(),
    /** Null once a deletion has erased it. */
    query: text(),
    options: jsonb().$type<LoggedOptions>().notNull(),
    served: jsonb().$type<Served>().notNull(),
    degraded: jsonb().$type<Degradation[]>().notNull(),
    tokenCount: integer().notNull(),
    ms: real().notNull(),
    createdAt: instant().notNull(),
  },
  (table) => [index().on(table.datasetId, table.createdAt, table.id)],
);

/** A histogram of recalls' times for each UTC day. It holds nothing of any user's, so it outlives the log. */
export const recallTimes = pgTable(
  "recall_times",
  {
    projectId: projectId(),
    day: date().notNull(),
    bucket: integer().notNull(),
    recalls: bigint({ mode: "number" }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.day, table.bucket] })],
);
