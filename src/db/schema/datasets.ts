import { sql } from "drizzle-orm";
import { boolean, doublePrecision, index, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { instant, primaryId, version } from "../columns";
import { projectId } from "./projects";

export const datasets = pgTable(
  "datasets",
  {
    id: primaryId(),
    projectId: projectId(),
    name: text().notNull(),
    /** Rises with each change, under the row's lock, so versions commit in order. */
    version: version().default(0),
    /** The version at which a claim was last added or deleted. Verdicts reached before it may be incomplete. */
    factsVersion: version().default(0),
    /** The version of the last deletion. A recall that began before it is logged without its query. */
    erasedVersion: version().default(0),
    /** Removals up to this version are no longer listed, so an index that is further behind loads afresh. */
    prunedVersion: version().default(0),
    /** The `retrievalMinConfidence` that its timeline was computed with. Null until it has a fact. */
    timelineConfidence: doublePrecision(),
    /** Whether start-up must compute its timeline again: see `recomputeStaleTimelines`. */
    staleTimeline: boolean().notNull().default(false),
    /** Whether it may hold secrets that were stored without masking, and is yet to be searched for them. */
    unmasked: boolean().notNull().default(false),
    createdAt: instant().notNull(),
    changedAt: instant().notNull(),
  },
  (table) => [
    uniqueIndex().on(table.projectId, table.name),
    index("datasets_unmasked").on(table.id).where(sql`${table.unmasked}`),
    index("datasets_stale").on(table.id).where(sql`${table.staleTimeline}`),
  ],
);

/** Every row of a dataset hangs on it, directly or through a parent, so forgetting it is one delete. */
export const datasetId = () =>
  uuid()
    .notNull()
    .references(() => datasets.id, { onDelete: "cascade" });

/**
 * The ids of deleted passages, facts, entities, episodes and notes. A trigger writes them, for recall's index to catch
 * up.
 */
export const removals = pgTable(
  "removals",
  { datasetId: datasetId(), version: version(), itemId: uuid().notNull() },
  (table) => [index().on(table.datasetId, table.version)],
);
