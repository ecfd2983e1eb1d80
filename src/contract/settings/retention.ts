import { z } from "zod";

const days = z.int().min(1).max(36_500).nullable().default(null);

/** A project's alone: a thread cannot change them. With null, nothing of that kind is deleted by age. */
export const retentionSettings = {
  messageDays: days.describe(
    "Deletes messages and their quotes this many days after they were said. Their facts stay.",
  ),
  supersededFactDays: days.describe("Deletes facts this many days after they were superseded, unless they are pinned."),
  idleDatasetDays: days.describe("Forgets a dataset that has had no new message or fact for this many days."),
  recallDays: z
    .int()
    .min(0)
    .max(365)
    .default(7)
    .describe(
      "Keeps each recall's query and what it served for this many days, or `messageDays` if fewer. With 0, none is logged.",
    ),
};
