import { z } from "zod";

const count = z.coerce.number().int().positive();
/** A key from a file or a pipe often ends in a line break, which no header may hold. */
const key = z.string().trim();
const address = z.url({ protocol: /^https?$/, error: "must be an address that starts with http:// or https://" });

/** The environment variables that choose and reach models. */
export const modelVariables = {
  MODEL: z.string().optional(),
  EMBEDDING_MODEL: z.string().optional(),
  GOOGLE_GENERATIVE_AI_API_KEY: key.optional(),
  GOOGLE_BASE_URL: address.optional(),
  OPENAI_BASE_URL: address.optional(),
  OPENAI_API_KEY: key.optional(),
  ANTHROPIC_BASE_URL: address.optional(),
  ANTHROPIC_API_KEY: key.optional(),
  MODEL_INPUT_TOKENS: count.min(1000).optional(),
  MODEL_TIMEOUT_MS: count.max(86_400_000).optional(),
  MODEL_THREADS: count.max(256).optional(),
  MODEL_CACHE_DIR: z.string().optional(),
  HF_ENDPOINT: address.optional(),
};

export type ModelVariables = z.output<z.ZodObject<typeof modelVariables>>;
