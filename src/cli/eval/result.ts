import { z } from "zod";
import { fact } from "@/contract/facts";

export const storedFact = fact
  .pick({ subject: true, predicate: true, object: true, confidence: true, validAt: true, validUntil: true })
  .extend({
    /** Whether it has sources, and each one's quote stands in its message. */
    quoted: z.boolean(),
  });
export type StoredFact = z.output<typeof storedFact>;

/** What the pipeline spent on one dataset. */
const cost = z.object({
  episodes: z.int(),
  /** One for each episode that failed. */
  errors: z.array(z.string()),
  calls: z.int(),
  inputTokens: z.number(),
  /** The input, less any fixed start that is long enough for a provider to cache. */
  uncachedTokens: z.number().default(0),
  outputTokens: z.number(),
  ms: z.number(),
  cpuMs: z.number(),
});
export type Cost = z.output<typeof cost>;

/** What one case left behind, unscored. It is also a line of the log. */
export const caseResult = cost.extend({ model: z.string(), name: z.string(), facts: z.array(storedFact) });
export type CaseResult = z.output<typeof caseResult>;
