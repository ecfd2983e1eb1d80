import type { ModelName } from "../model-name";
import type { ModelVariables } from "../variables";

/** What a kind of service takes, where they differ. */
export interface Service {
  /** The most input in one call, unless MODEL_INPUT_TOKENS says otherwise. */
  inputTokens: number;
  /** The most texts in one embedding request. */
  batchTexts: number;
  temperature?: number;
  /** What its API calls the limit on a reply, if the SDK's name is refused. */
  outputLimitField?: string;
}

const GEMINI: Service = { inputTokens: 32_000, batchTexts: 100 };
/** Its reasoning models refuse `max_tokens` and a temperature. A new account may send 30,000 tokens a minute. */
const OPENAI: Service = { inputTokens: 8000, batchTexts: 100, outputLimitField: "max_completion_tokens" };
/**
 * A compatible server does not say what it takes. Ollama's context is 4,096 tokens, and it drops what does not fit
 * without a word. Text Embeddings Inference refuses more than 32 texts.
 */
const COMPATIBLE: Service = { inputTokens: 3000, batchTexts: 32, temperature: 0 };

export const OPENAI_URL = "https://api.openai.com/v1";
const OPENAI_HOSTS = /(^|\.)(api\.openai\.com|openai\.azure\.com)$/;

export function serviceOf({ provider }: ModelName, { OPENAI_BASE_URL }: ModelVariables): Service {
  if (provider === "google") return GEMINI;
  return !OPENAI_BASE_URL || OPENAI_HOSTS.test(new URL(OPENAI_BASE_URL).hostname) ? OPENAI : COMPATIBLE;
}
