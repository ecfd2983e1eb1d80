import { z } from "zod";
import { fact } from "@/contract/facts";

export const storedFact = fact
  .pick({ subject: true, predicate: true, object: true, confidence: true, validAt: true, validUntil: true })
  .extend({
    /** Whether it has sources, and each one's quote stands in a message of the user's. */
    quoted: z.boolean(),
  });
export type StoredFact = z.output<typeof storedFact>;

/** What one case left behind, unscored. It is also a line of the log. */
export const caseResult = z.object({
  model: z.string(),
  name: z.string(),
  facts: z.array(storedFact),
  episodes: z.int(),
  /** One for each episode that failed. */
  errors: z.array(z.string()),
  calls: z.int(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  ms: z.number(),
  cpuMs: z.number(),
});
export type CaseResult = z.output<typeof caseResult>;
