import { z } from "zod";
import { fraction, name, plainText } from "../fields";

export const semanticSettings = {
  enabled: z.boolean().default(true).describe("Whether messages give facts and quotes, and recall returns any."),
  factsInContext: z.int().min(1).max(100).default(8).describe("How many facts the block holds."),
  quotesInContext: z
    .int()
    .min(0)
    .max(100)
    .nullable()
    .default(null)
    .describe("The most quotes that the block holds. With null, as many as fit."),
  tokensInContext: z.int().min(0).max(100_000).default(1000).describe("The most tokens that the block holds."),
  profileTokens: z
    .int()
    .min(0)
    .max(10_000)
    .default(200)
    .describe("The most tokens of the block that the profile takes."),
  minScore: fraction.default(0.1).describe("The least score of a match that the block holds."),
  embedDeadlineMs: z
    .int()
    .min(1)
    .max(60_000)
    .default(1000)
    .describe("How long recall waits for embeddings before it answers from keywords."),
  retrievalMinConfidence: fraction.default(0.5).describe("Facts below it are not recalled, and supersede nothing."),
  entityResolutionThreshold: fraction
    .default(0.88)
    .describe("The cosine from which a known entity is offered to the model as the same one."),
  factDedupThreshold: fraction
    .default(0.95)
    .describe("The cosine from which a known fact goes to the judge as a likely duplicate."),
  contradictionBandMin: fraction
    .default(0.8)
    .describe("The cosine from which a known fact goes to the judge as a possible conflict."),
  anchorVectorMin: fraction
    .default(0.75)
    .describe("The cosine from which an entity near the query pulls in its facts."),
  anchorVectorTopK: z.int().min(1).max(10).default(3).describe("How many entities near the query pull in their facts."),
  extractRoles: z
    .array(z.enum(["user", "assistant"]))
    .min(1)
    .max(2)
    .default(["user"])
    .describe("Whose messages give facts. Without `user`, the user's messages give no quotes either."),
  quoteAssistant: z.boolean().default(true).describe("Whether what the assistant says from now on can be recalled."),
  factLanguage: name.nullable().default(null).describe("The language of facts. With null, the conversation's own."),
  extractionInstructions: plainText
    .max(4000)
    .default("")
    .describe("Your own guidance on what is worth remembering, added to the extraction prompt."),
};
