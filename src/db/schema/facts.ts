import { sql } from "drizzle-orm";
import {
  boolean,
  doublePrecision,
  index,
  integer,
  pgTable,
  primaryKey,
  smallint,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { embedded, instant, primaryId, version } from "../columns";
import { datasetId } from "./datasets";
import { episodes } from "./episodes";
import { messageId, messages } from "./threads";

export const entities = pgTable(
  "entities",
  {
    id: primaryId(),
    datasetId: datasetId(),
    name: text().notNull(),
    normalName: text().notNull(),
    type: text().notNull(),
    version: version(),
    ...embedded(),
  },
  (table) => [
    uniqueIndex().on(table.datasetId, table.normalName, table.type),
    index().on(table.datasetId, table.version),
    index().on(table.embeddingModel),
  ],
);

/** A claim, with no dates. A deleted one keeps its row without its words, so that what it superseded stays closed. */
export const facts = pgTable(
  "facts",
  {
    id: primaryId(),
    datasetId: datasetId(),
    scope: text().notNull(),
    subject: text().notNull(),
    predicate: text().notNull(),
    object: text().notNull(),
    subjectEntityId: uuid().references(() => entities.id, { onDelete: "set null" }),
    objectEntityId: uuid().references(() => entities.id, { onDelete: "set null" }),
    /** A hash of the normalised subject and predicate. Facts that share it and a scope are values of one thing. */
    slot: text().notNull(),
    /** A hash of the whole normalised claim and its scope, by which a repeat finds its fact. Null once deleted. */
    claim: text(),
    /** Whether the dataset knows the predicate to hold one value at a time. */
    exclusive: boolean().notNull(),
    pinned: boolean().notNull().default(false),
    recordedAt: instant().notNull(),
    deletedAt: instant(),
    /** Also set when the fact's tellings or spans change. */
    version: version(),
    ...embedded(),
  },
  (table) => [
    uniqueIndex().on(table.datasetId, table.claim),
    index().on(table.datasetId, table.slot),
    index().on(table.datasetId, table.version),
    index().on(table.subjectEntityId),
    index().on(table.objectEntityId),
    index().on(table.embeddingModel),
  ],
);

const factId = () =>
  uuid()
    .notNull()
    .references(() => facts.id, { onDelete: "cascade" });

/** One time that a claim was stated. */
export const tellings = pgTable(
  "tellings",
  {
    id: primaryId(),
    factId: factId(),
    saidAt: instant().notNull(),
    utcOffset: smallint().notNull(),
    /** The dates that the statement itself gives. */
    validAt: instant(),
    validUntil: instant(),
    /** Whether the statement says that something has ended. */
    ends: boolean().notNull(),
    confidence: doublePrecision().notNull(),
    messageId: uuid().references(() => messages.id, { onDelete: "set null" }),
    episodeId: uuid().references(() => episodes.id, { onDelete: "set null" }),
    quote: text(),
    /** Where `quote` starts in the message's spoken text. */
    quoteStart: integer(),
    recordedAt: instant().notNull(),
  },
  (table) => [index().on(table.factId), index().on(table.messageId), index().on(table.episodeId)],
);

/** Two claims that the judge found cannot hold at once. `factId` is the lower id. */
export const verdicts = pgTable(
  "verdicts",
  { factId: factId(), otherFactId: factId(), recordedAt: instant().notNull() },
  (table) => [primaryKey({ columns: [table.factId, table.otherFactId] }), index().on(table.otherFactId)],
);

/**
 * The timeline, derived from tellings and verdicts: one row for each stretch in which a fact held. A change of belief
 * never updates a row: it sets `replacedAt` and adds another, so the rows with `recordedAt <= T < replacedAt` are what
 * was believed at T. A fact that was displaced before it began has one span with `validUntil = validAt`.
 */
export const spans = pgTable(
  "spans",
  {
    id: primaryId(),
    datasetId: datasetId(),
    factId: factId(),
    validAt: instant().notNull(),
    validUntil: instant(),
    utcOffset: smallint().notNull(),
    confidence: doublePrecision().notNull(),
    /** The fact that ended this span, why it could, and when that took effect. All null if it ended by itself. */
    supersededBy: uuid(),
    reason: text({ enum: ["one_value", "ending", "same_object"] }),
    invalidAt: instant(),
    recordedAt: instant().notNull(),
    replacedAt: instant(),
  },
  (table) => [
    index().on(table.factId),
    index().on(table.datasetId, table.validAt, table.factId).where(sql`${table.replacedAt} is null`),
  ],
);

/** A stretch of a message's spoken text that a deletion took out of long-term memory. The transcript keeps it. */
export const withheld = pgTable(
  "withheld",
  { messageId: messageId(), start: integer().notNull(), end: integer().notNull() },
  (table) => [primaryKey({ columns: [table.messageId, table.start, table.end] })],
);
