import { index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { primaryId } from "../columns";
import { datasetId } from "./datasets";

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
