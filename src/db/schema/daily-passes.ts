import { integer, pgTable, uuid } from "drizzle-orm/pg-core";
import { instant } from "../columns";
import { projectId } from "./projects";

/** How far a project's daily pass has got. A project with no row is first due a day after it was created. */
export const dailyPasses = pgTable("daily_passes", {
  projectId: projectId().primaryKey(),
  /** A claim moves it ahead, so the step of a process that died falls due again. */
  dueAt: instant().notNull(),
  claimId: uuid(),
  /** Which of the pass's chores is under way, and the dataset that it has reached. */
  chore: integer().notNull().default(0),
  reached: uuid(),
  /** The failures in a row on that dataset. */
  failures: integer().notNull().default(0),
});
