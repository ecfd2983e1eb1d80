import { sql } from "drizzle-orm";
import { bit, index, integer, pgTable, smallint, text, uuid } from "drizzle-orm/pg-core";
import { embedded, instant, primaryId, version } from "../columns";
import { datasetId } from "./datasets";
import { messageId } from "./threads";

export const SKETCH_BITS = 1024;
export const SIGN_BITS = 512;

/** Whether the row is small enough for the `passages_outline` index, since Postgres limits the size of an entry. */
export const FITS_OUTLINE = sql`octet_length(speaker) + octet_length(scope) < 2000`;
/** The passages that a first recall always reads, however large the dataset. */
export const IS_MARKED = sql`(profile_cues is not null or replaces is not null or not (${FITS_OUTLINE}))`;

/** A stretch of a message's spoken text that recall may quote. */
export const passages = pgTable(
  "passages",
  {
    id: primaryId(),
    datasetId: datasetId(),
    messageId: messageId(),
    threadId: uuid().notNull(),
    sequence: integer().notNull(),
    /** Where `text` starts in the message's spoken text. */
    start: integer().notNull(),
    text: text().notNull(),
    /** What `text` costs in the block. Counting it at recall would take longer than ranking does. */
    tokens: integer().notNull(),
    /** What it stands under, in an assistant's message: a heading, the words before its list, or its item's name. */
    heading: text(),
    /** Its place in a list, from 1. */
    item: integer(),
    /** Only a user's passages get vectors: an assistant says ten times as much, and mostly in the user's own terms. */
    role: text({ enum: ["user", "assistant"] })
      .notNull()
      .default("user"),
    speaker: text().notNull(),
    scope: text().notNull(),
    saidAt: instant().notNull(),
    utcOffset: smallint().notNull(),
    recordedAt: instant().notNull(),
    /**
     * These five come from `searchColumnsOf`, for a recall that has no index yet. `words` is null until they are
     * computed.
     */
    words: text(),
    sketch: bit({ dimensions: SKETCH_BITS }),
    traits: integer(),
    profileCues: integer(),
    replaces: text(),
    version: version(),
    ...embedded(),
    /** The signs of the vector's first dimensions. A trigger sets them. */
    signs: bit({ dimensions: SIGN_BITS }),
  },
  (table) => [
    index().on(table.datasetId, table.version),
    index().on(table.messageId),
    // A sixth of the table's size, and all that the first pass over a large dataset reads.
    index("passages_outline")
      .on(
        table.datasetId,
        table.role,
        table.saidAt,
        table.recordedAt,
        table.id,
        table.threadId,
        table.sequence,
        table.speaker,
        table.scope,
        table.signs,
        table.sketch,
      )
      .where(FITS_OUTLINE),
    index("passages_of_thread").on(table.threadId, table.sequence, table.role, table.speaker).where(FITS_OUTLINE),
    index("passages_marked").on(table.datasetId).where(IS_MARKED),
    index("passages_without_words").on(table.datasetId).where(sql`${table.words} is null`),
    index("passages_to_embed").on(table.embeddingModel, table.datasetId).where(sql`${table.role} = 'user'`),
  ],
);
