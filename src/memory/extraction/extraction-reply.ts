import { z } from "zod";
import { ENTITY_TYPES, FACT_KINDS } from "@/contract/facts";

const entityType = z.enum([...ENTITY_TYPES, "NONE"]).catch("NONE");

const change = z.object({
  fact: z.int(),
  how: z.enum(["repeats", "replaces", "ends", "cancels", "corrects"]),
});
export type How = z.output<typeof change>["how"];

// The evidence comes first, so that a model writes the claim with the words already before it.
const extractedFact = z.object({
  id: z.int(),
  message: z.int(),
  quote: z.string(),
  subject: z.string(),
  subjectType: entityType,
  predicate: z.string(),
  object: z.string(),
  objectType: entityType,
  text: z.string(),
  kind: z.enum(FACT_KINDS).catch("state"),
  over: z.boolean(),
  from: z.string(),
  until: z.string(),
  oneValue: z.boolean(),
  sensitive: z.boolean(),
  profile: z.boolean(),
  confidence: z.number(),
  changes: z.array(change),
});
export type ExtractedFact = z.output<typeof extractedFact>;

export const extractionReply = z.object({
  facts: z.array(extractedFact),
  otherNames: z.array(z.object({ name: z.string(), otherName: z.string() })).catch([]),
});
export type ExtractionReply = z.output<typeof extractionReply>;
