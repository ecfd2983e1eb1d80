import { bigint, pgTable, primaryKey, uuid } from "drizzle-orm/pg-core";
import { instant, jsonText } from "../columns";
import { datasetId } from "./datasets";

/** An archive that is arriving, or has been restored. */
export const restores = pgTable("restores", {
  datasetId: datasetId().primaryKey(),
  archiveId: uuid().notNull(),
  /** How many of the archive's characters have arrived. */
  received: bigint({ mode: "number" }).notNull(),
  changedAt: instant().notNull(),
  restoredAt: instant(),
});

/** The archive's text, kept apart until all of it is here. No read of the dataset sees it. */
export const restorePieces = pgTable(
  "restore_pieces",
  {
    datasetId: uuid()
      .notNull()
      .references(() => restores.datasetId, { onDelete: "cascade" }),
    start: bigint({ mode: "number" }).notNull(),
    text: jsonText<string>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.datasetId, table.start] })],
);
