import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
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
import {
  DATE_PRECISIONS,
  ENTITY_TYPES,
  FACT_KINDS,
  SUPERSESSION_REASONS,
  VOID_REASONS,
  WITHDRAWAL_REASONS,
} from "@/contract/facts";
import { embedded, instant, jsonText, primaryId, version } from "../columns";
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
    type: text({ enum: ENTITY_TYPES }).notNull(),
    /** The entity that this one became another name for. That one is never merged itself. */
    mergedInto: uuid(),
    version: version(),
    ...embedded(),
  },
  (table) => [
    uniqueIndex().on(table.datasetId, table.normalName, table.type),
    index().on(table.datasetId, table.version),
    index().on(table.mergedInto).where(sql`${table.mergedInto} is not null`),
    index().on(table.embeddingModel, table.datasetId),
  ],
);

/**
 * A claim, with no dates. It is believed only while it has a span. A deleted one keeps its row without its words, so
 * that what it superseded stays closed. The keys are hashes of the normalised words.
 */
export const facts = pgTable(
  "facts",
  {
    id: primaryId(),
    datasetId: datasetId(),
    scope: text().notNull(),
    subject: text().notNull(),
    predicate: text().notNull(),
    object: text().notNull(),
    objectType: text({ enum: ENTITY_TYPES }),
    /** The date that tells an event, or a one-off plan, from others in the same words. Empty for any other fact. */
    occasion: text().notNull().default(""),
    /** The sentence of its latest telling that has one. It is kept here to be searched and embedded. */
    text: text(),
    subjectEntityId: uuid().references(() => entities.id, { onDelete: "set null" }),
    objectEntityId: uuid().references(() => entities.id, { onDelete: "set null" }),
    /** The claim's keywords, each between spaces, which lists search. */
    words: text().notNull(),
    subjectKey: text().notNull(),
    predicateKey: text().notNull(),
    objectKey: text().notNull(),
    /** The key of the subject and predicate. Facts that share it and a scope are values of one thing. */
    slot: text().notNull(),
    /** Whether its slot holds one value at a time, in its scope. Derived from tellings. */
    exclusive: boolean().notNull().default(false),
    /** Whether a model said that the predicate has one value. It retires nothing unless the judge agrees. */
    oneValue: boolean().notNull().default(false),
    pinned: boolean().notNull().default(false),
    /** Both are null unless a caller or the model said. */
    sensitive: boolean(),
    inProfile: boolean(),
    metadata: jsonText<Record<string, unknown>>(),
    /** The fact that this one is another wording of, and on which a repeat lands. That one is never merged itself. */
    mergedInto: uuid(),
    /** The fact that an edit replaced this one with. */
    editedInto: uuid(),
    /** Whether the daily pass has looked for its duplicates. */
    consolidated: boolean().notNull().default(false),
    recordedAt: instant().notNull(),
    deletedAt: instant(),
    /** Also set when the fact's tellings or spans change. */
    version: version(),
    ...embedded(),
  },
  (table) => [
    index().on(table.datasetId, table.slot, table.id),
    index().on(table.datasetId, table.objectKey, table.slot),
    index().on(table.datasetId, table.subjectKey, table.id),
    index().on(table.datasetId, table.predicateKey, table.exclusive),
    index().on(table.datasetId, table.version),
    index("facts_deleted").on(table.datasetId).where(sql`${table.deletedAt} is not null`),
    index("facts_to_consolidate").on(table.datasetId, table.id).where(sql`not ${table.consolidated}`),
    index().on(table.subjectEntityId).where(sql`${table.subjectEntityId} is not null`),
    index().on(table.objectEntityId).where(sql`${table.objectEntityId} is not null`),
    index().on(table.mergedInto).where(sql`${table.mergedInto} is not null`),
    index().on(table.editedInto).where(sql`${table.editedInto} is not null`),
    index().on(table.embeddingModel, table.datasetId),
  ],
);

const factId = () =>
  uuid()
    .notNull()
    .references(() => facts.id, { onDelete: "cascade" });

const precision = () => text({ enum: DATE_PRECISIONS }).notNull().default("day");

/** The latest time that a telling names, which is when it was said unless it speaks of the future. */
export function latestTime({
  saidAt,
  validAt,
  validUntil,
}: Record<"saidAt" | "validAt" | "validUntil", SQLWrapper>): SQL {
  return sql`greatest(${saidAt}, ${validAt}, ${validUntil})`;
}

/** Whether a telling says where it came from. */
export function isCited({ messageId, episodeId, quote }: Record<"messageId" | "episodeId" | "quote", SQLWrapper>): SQL {
  return sql`(${messageId} is not null or ${episodeId} is not null or ${quote} is not null)`;
}

/** One time that a claim was stated. It counts at T if `recordedAt <= T < withdrawnAt`. */
export const tellings = pgTable(
  "tellings",
  {
    id: primaryId(),
    datasetId: uuid().notNull(),
    factId: factId(),
    saidAt: instant().notNull(),
    utcOffset: smallint().notNull(),
    /** The clock on which `validUntil` was given. Null stands for `utcOffset`. */
    untilOffset: smallint(),
    /** Orders what was said at one instant: the message's sequence number, then the place in the message or batch. */
    sequence: doublePrecision().notNull(),
    position: integer().notNull(),
    /** A few bits of the claim's hash. They settle the ties that are left, whatever the order of arrival. */
    tiebreak: smallint().notNull(),
    /** Null leaves the fact's kind as it is. */
    kind: text({ enum: FACT_KINDS }),
    text: text(),
    /** The dates that the statement itself gives. */
    validAt: instant(),
    validUntil: instant(),
    validAtPrecision: precision(),
    validUntilPrecision: precision(),
    /** Set if the statement says that what was told before never held. */
    voids: text({ enum: VOID_REASONS }),
    /** Whether the statement says that something has ended. */
    ends: boolean().notNull(),
    /** The predicate's key, if the statement says that it holds one value at a time. */
    exclusiveKey: text(),
    /** Whether the statement says that its value holds beside the slot's others. */
    additive: boolean().notNull().default(false),
    confidence: doublePrecision().notNull(),
    messageId: uuid().references(() => messages.id, { onDelete: "set null" }),
    episodeId: uuid().references(() => episodes.id, { onDelete: "set null" }),
    quote: text(),
    /** Where `quote` starts in the message's spoken text. */
    quoteStart: integer(),
    recordedAt: instant().notNull(),
    withdrawnAt: instant(),
    withdrawal: text({ enum: WITHDRAWAL_REASONS }),
  },
  (table) => [
    // A write to a fact that was told thousands of times reads only the newest, and those that it must list as sources.
    index("tellings_by_latest_time").on(table.factId, latestTime(table)),
    index("tellings_cited").on(table.factId).where(isCited(table)),
    index("tellings_with_text").on(table.factId, table.saidAt).where(sql`${table.text} is not null`),
    index().on(table.messageId).where(sql`${table.messageId} is not null`),
    index().on(table.episodeId).where(sql`${table.episodeId} is not null`),
    index()
      .on(table.datasetId, table.exclusiveKey)
      .where(sql`${table.exclusiveKey} is not null and ${table.withdrawnAt} is null`),
  ],
);

/** Whether two claims can hold at once. `factId` is the lower id. The timeline honours a conflict only where possible. */
export const verdicts = pgTable(
  "verdicts",
  {
    factId: factId(),
    otherFactId: factId(),
    /** False where a person undid a supersession, which outranks the judge and a one-value predicate. */
    conflict: boolean().notNull(),
    /**
     * What the two claims have in common: their object, a word, a type of object, or nothing. It is stored because a
     * deleted fact has no words left to compare.
     */
    kinship: text({ enum: ["object", "word", "type", "none"] }).notNull(),
    /** Set if a statement replaced the other fact. The conflict then counts whatever they share, for tellings up to this time. */
    saidUntil: instant(),
    recordedAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.factId, table.otherFactId] }), index().on(table.otherFactId)],
);

/**
 * The timeline, derived from tellings and verdicts: one row for each stretch in which a fact held. A change of belief
 * never updates a row: it sets `replacedAt` and adds another, so the rows with `recordedAt <= T < replacedAt` are what
 * was believed at T. `validUntil = validAt` marks a fact that was displaced before it began, or, with no `reason`,
 * one of which only the end is known.
 */
export const spans = pgTable(
  "spans",
  {
    id: primaryId(),
    datasetId: uuid().notNull(),
    factId: factId(),
    /** A plan stays one until it is told as something that holds, or that happened. */
    kind: text({ enum: FACT_KINDS }).notNull().default("state"),
    validAt: instant().notNull(),
    validUntil: instant(),
    validAtPrecision: precision(),
    validUntilPrecision: precision(),
    utcOffset: smallint().notNull(),
    /** The clock on which it ended or was cancelled. Null stands for `utcOffset`: read it through `untilOffsetOf`. */
    untilOffset: smallint(),
    confidence: doublePrecision().notNull(),
    /** The fact that ended this span, unless it was deleted. */
    supersededBy: uuid(),
    /** Why the span could be ended, and when that takes effect. Both null if it ended by itself. */
    reason: text({ enum: SUPERSESSION_REASONS }),
    invalidAt: instant(),
    recordedAt: instant().notNull(),
    replacedAt: instant(),
  },
  (table) => [
    index().on(table.factId),
    index().on(table.datasetId, table.validAt, table.factId),
    index().on(table.supersededBy).where(sql`${table.supersededBy} is not null`),
  ],
);

/** A stretch of a message's spoken text that a deletion took out of long-term memory. The transcript keeps it. */
export const withheld = pgTable(
  "withheld",
  { messageId: messageId(), start: integer().notNull(), end: integer().notNull() },
  (table) => [primaryKey({ columns: [table.messageId, table.start, table.end] })],
);
