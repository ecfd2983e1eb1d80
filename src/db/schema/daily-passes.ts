import { integer, pgTable, uuid } from "drizzle-orm/pg-core";
import { instant } from "../columns";
import { projectId } from "./projects";

/** How far a project's daily pass has got. A project with no row is first due a day after it was created. */
export const dailyPasses = pgTable("daily_passes", {
  projectId: projectId().primaryKey(),
  /** A claim moves it ahead, so the step of a process that died falls due again. */
  dueAt: instant().notNull(),
  claimId: uuid(),
  /** The index of the maintenance task that is under way, and the last dataset that it has finished. */
  task: integer("chore").notNull().default(0),
  reached: uuid(),
  /** The failures in a row on that dataset. */
  failures: integer().notNull().default(0),
});
