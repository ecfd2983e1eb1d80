import { z } from "zod";
import { ENTITY_TYPES } from "@/contract/facts";

// The evidence comes first, so that a model writes the claim with the words already before it.
const extractedFact = z.object({
  message: z.int(),
  quote: z.string(),
  subject: z.string(),
  predicate: z.string(),
  object: z.string(),
  objectType: z.enum([...ENTITY_TYPES, "NONE"]).catch("NONE"),
  oneValue: z.boolean(),
  state: z.enum(["holds", "replaces", "over"]),
  from: z.string(),
  until: z.string(),
  confidence: z.number(),
});

export type ExtractedFact = z.output<typeof extractedFact>;

export const extractionReply = z.object({ facts: z.array(extractedFact) });
