import { z } from "zod";

const tokens = z.int().min(1).max(1_000_000_000_000).nullable().default(null);

/** A project's alone: a thread cannot change them. */
export const quotaSettings = {
  callsPerMinute: z
    .int()
    .min(1)
    .max(100_000_000)
    .default(1_000_000)
    .describe("How many calls each API key may make in a minute, over all instances. Further ones get a 429."),
  projectDailyTokens: tokens.describe(
    "Language model tokens that the project may use in a UTC day. Past it, episodes wait and quotes still serve.",
  ),
  datasetDailyTokens: tokens.describe("The same for each dataset. The project's other datasets go on."),
};
