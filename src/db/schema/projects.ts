import { boolean, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { SettingsOverrides } from "@/contract/settings/settings";
import { instant, primaryId } from "../columns";

/** What one installation keeps about itself, such as its auth secret and its embedding model. */
export const installation = pgTable("installation", {
  key: text().primaryKey(),
  value: text().notNull(),
});

export const projects = pgTable("projects", {
  id: primaryId(),
  name: text().notNull(),
  settings: jsonb().$type<SettingsOverrides>().notNull().default({}),
  createdAt: instant().notNull(),
});

export const projectId = () =>
  uuid()
    .notNull()
    .references(() => projects.id, { onDelete: "cascade" });

export const apiKeys = pgTable(
  "api_keys",
  {
    id: primaryId(),
    projectId: projectId(),
    name: text().notNull(),
    hash: text().notNull().unique(),
    /** The key's first characters, by which an operator tells keys apart. */
    prefix: text().notNull(),
    readOnly: boolean().notNull().default(false),
    /** The name of the one dataset that the key opens, or null for all. */
    dataset: text(),
    /** The names of the datasets that a bound key may also recall from, as shared ones. */
    shared: jsonb().$type<string[]>().notNull().default([]),
    createdAt: instant().notNull(),
    expiresAt: instant(),
    revokedAt: instant(),
    /** The calls that all instances have reported for one minute, which is counted from 1970. */
    calls: integer().notNull().default(0),
    callsMinute: integer().notNull().default(0),
  },
  (table) => [index().on(table.projectId)],
);
