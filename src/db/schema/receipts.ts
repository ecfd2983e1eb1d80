import { index, integer, jsonb, pgTable, text, uniqueIndex } from "drizzle-orm/pg-core";
import { primaryId } from "../columns";
import { datasetId } from "./datasets";
import { projectId } from "./projects";

/** A digest of something that the dataset once received, so that a file or a history sent again does not bring it back. */
export const receipts = pgTable(
  "receipts",
  {
    id: primaryId(),
    datasetId: datasetId(),
    digest: text().notNull(),
    /** Names it without its words. An archive holds this, and never the digest. */
    place: text(),
    /** Where a deleted message stood in its thread. Null where the place does not matter. */
    sequence: integer(),
  },
  (table) => [index().on(table.datasetId, table.digest)],
);

/** Just enough of each thread of a forgotten dataset to keep its history out if that is sent again. */
export const forgottenThreads = pgTable(
  "forgotten_threads",
  {
    id: primaryId(),
    projectId: projectId(),
    /** Of the dataset's name and the thread's key. */
    digest: text().notNull(),
    /** How many human messages it had. */
    questions: integer().notNull(),
    /** A list for each of the last times that it was forgotten: see `marksOf`. */
    marks: jsonb().$type<number[][]>().notNull().default([]),
  },
  (table) => [uniqueIndex().on(table.projectId, table.digest)],
);
