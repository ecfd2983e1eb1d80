import { sql } from "drizzle-orm";
import {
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
    createdAt: instant().notNull(),
    lastActivityAt: instant().notNull(),
  },
  (table) => [uniqueIndex().on(table.datasetId, table.key)],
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
  },
  (table) => [
    uniqueIndex().on(table.threadId, table.sequence),
    index().on(table.threadId, table.clientId).where(sql`${table.clientId} is not null`),
  ],
);

export const messageId = () =>
  uuid()
    .notNull()
    .references(() => messages.id, { onDelete: "cascade" });
