import { index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant, primaryId } from "../columns";

export const operators = pgTable("operators", {
  id: primaryId(),
  username: text().notNull().unique(),
  passwordHash: text().notNull(),
  createdAt: instant().notNull(),
});

/** One row for each sign-in, by cookie or by token. Deleting it signs out at once. */
export const sessions = pgTable(
  "sessions",
  {
    hash: text().primaryKey(),
    operatorId: uuid()
      .notNull()
      .references(() => operators.id, { onDelete: "cascade" }),
    expiresAt: instant().notNull(),
  },
  (table) => [index().on(table.operatorId)],
);

/** Recent tries at a password. Who made them is hashed, since people type passwords as usernames by mistake. */
export const passwordTries = pgTable("password_tries", {
  usernameHash: text().primaryKey(),
  count: integer().notNull(),
  resetsAt: instant().notNull(),
});
