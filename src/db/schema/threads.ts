import { sql } from "drizzle-orm";
import {
  boolean,
  doublePrecision,
  index,
  integer,
  jsonb,
  pgTable,
  smallint,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { SettingsOverrides } from "@/contract/settings/settings";
import type { PromptOptions, Reference } from "@/contract/working-memory";
import { instant, jsonText, primaryId } from "../columns";
import { datasetId } from "./datasets";

export const threads = pgTable(
  "threads",
  {
    id: primaryId(),
    datasetId: datasetId(),
    key: text(),
    scope: text().notNull().default(""),
    tags: jsonb().$type<string[]>().notNull().default([]),
    metadata: jsonText<Record<string, unknown>>(),
    settings: jsonb().$type<SettingsOverrides>().notNull().default({}),
    autoCompactThreshold: integer(),
    lastSequence: integer().notNull().default(0),
    /** The messages that are in the conversation: not deleted, retired or left. */
    messageCount: integer().notNull().default(0),
    /** The last message that the current checkpoint covers, or 0. The tail is what follows. */
    compactedSequence: integer().notNull().default(0),
    compactedAt: instant(),
    /** Rises when a checkpoint is stored or messages are removed, which voids checkpoints planned before. */
    compactionVersion: integer().notNull().default(0),
    /** Messages up to here may have been written from a prompt that has since changed, by a checkpoint or a removal. */
    promptChangedSequence: integer().notNull().default(0),
    compactionError: text(),
    /** Running totals, by which a write knows that a checkpoint may be due without reading the tail. */
    tailMessages: integer().notNull().default(0),
    promptTokens: doublePrecision().notNull().default(0),
    /** The window that prepare() was last given, for checkpoints made in the background. */
    modelContextWindow: integer(),
    /** The options of the app's last call for a prompt, which the dashboard's preview repeats. Null for the defaults. */
    promptOptions: jsonb().$type<PromptOptions>(),
    /** The assistant's messages up to this one were stored in the first format, and have no passages yet. */
    unquotedSequence: integer().notNull().default(0),
    /** The last human message that was deleted, or 0. A reply to it may still come. */
    deletedHumanSequence: integer().notNull().default(0),
    /** The newest of its messages that have `leftAt`, which recall may quote since no prompt holds them. */
    leftSequences: jsonb().$type<number[]>().notNull().default([]),
    /** The app's digest of the history that the thread ends with, so that the next turn need not send all of it. */
    historyDigest: text(),
    createdAt: instant().notNull(),
    lastActivityAt: instant().notNull(),
  },
  (table) => [
    uniqueIndex().on(table.datasetId, table.key),
    index("threads_unquoted").on(table.datasetId).where(sql`${table.unquotedSequence} > 0`),
  ],
);

export const threadId = () =>
  uuid()
    .notNull()
    .references(() => threads.id, { onDelete: "cascade" });

export const messages = pgTable(
  "messages",
  {
    id: primaryId(),
    threadId: threadId(),
    sequence: integer().notNull(),
    clientId: text(),
    role: text({ enum: ["user", "assistant", "system", "tool"] }).notNull(),
    /** The message as a provider takes it: what was sent, less Soda's own fields. */
    body: jsonText<Record<string, unknown>>().notNull(),
    /** The body with its long tool results set aside, or null if it has none. */
    shown: jsonText<Record<string, unknown>>(),
    /** What it costs in a prompt, as shown. */
    shownTokens: integer().notNull().default(0),
    /** Names the settings under which `shown` and `shownTokens` hold. */
    shownUnder: text().notNull().default(""),
    /** The tool results that `shown` sets aside. */
    setAside: jsonText<Reference[]>(),
    isHuman: boolean().notNull().default(false),
    /** On a system message, a hash of its text, by which repeats are skipped unread. */
    systemHash: text(),
    metadata: jsonText<Record<string, unknown>>(),
    tokens: jsonb().$type<{ input?: number; output?: number; total?: number }>(),
    model: text(),
    latencyMs: doublePrecision(),
    /** What it may become, fixed when it is written: nothing, part of an episode, or facts and quotes too. */
    memory: text({ enum: ["none", "episodic", "semantic"] }).notNull(),
    createdAt: instant().notNull(),
    utcOffset: smallint().notNull().default(0),
    recordedAt: instant().notNull(),
    /** Set by a rewind: the log keeps the message, and nothing else uses it. */
    retiredAt: instant(),
    /**
     * Set when the app's history stopped including it, with no sure sign of an edit. Long-term memory keeps it, and
     * prompts do not.
     */
    leftAt: instant(),
    /** On the first message of a branch, the sequence number of the one before it, or 0. */
    follows: integer(),
  },
  (table) => [
    uniqueIndex().on(table.threadId, table.sequence),
    index().on(table.threadId, table.clientId).where(sql`${table.clientId} is not null`),
    index("messages_human_index").on(table.threadId, table.sequence).where(sql`${table.isHuman}`),
    index().on(table.threadId, table.systemHash, table.sequence).where(sql`${table.systemHash} is not null`),
  ],
);

export type MessageRow = typeof messages.$inferSelect;

export const messageId = () =>
  uuid()
    .notNull()
    .references(() => messages.id, { onDelete: "cascade" });
