import { z } from "zod";

export const compactionSettings = {
  enabled: z.boolean().default(false).describe("Whether prepare() keeps a thread within a token budget."),
};
