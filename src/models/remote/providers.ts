import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { wrapLanguageModel } from "ai";
import type { Agent } from "undici";
import type { ModelName } from "../model-name";
import type { ModelVariables } from "../variables";

export const OPENAI_URL = "https://api.openai.com/v1";
export const GOOGLE_URL = "https://generativelanguage.googleapis.com/v1beta";
const ANTHROPIC_URL = "https://api.anthropic.com";

/** Node's fetch gives up on an answer after this long, whatever the caller's deadline. */
const NODE_TIMEOUT_MS = 300_000;

let dispatcher: Agent | undefined;

async function patientFetch(url: string, init: object): Promise<unknown> {
  const undici = await import("undici");
  dispatcher ??= new undici.Agent({ headersTimeout: 0, bodyTimeout: 0 });
  return undici.fetch(url, { ...init, dispatcher });
}

/** A fetch that can wait for as long as MODEL_TIMEOUT_MS says. Undefined where Node's own can. */
function fetchFor({ MODEL_TIMEOUT_MS = 0 }: ModelVariables): typeof fetch | undefined {
  return MODEL_TIMEOUT_MS > NODE_TIMEOUT_MS ? (patientFetch as typeof fetch) : undefined;
}

/** `limitField` is what an `openai:` server calls the limit on a reply. */
export function sdkModel(
  { provider, id }: ModelName,
  env: ModelVariables,
  limitField: string,
): Parameters<typeof wrapLanguageModel>[0]["model"] {
  const fetch = fetchFor(env);
  if (provider === "google") {
    const { GOOGLE_GENERATIVE_AI_API_KEY: apiKey, GOOGLE_BASE_URL: baseURL = GOOGLE_URL } = env;
    return createGoogleGenerativeAI({ apiKey, baseURL, fetch }).languageModel(id);
  }
  if (provider === "anthropic") {
    // Anthropic's own SDKs read this variable without the `/v1`, and the AI SDK with it.
    const baseURL = (env.ANTHROPIC_BASE_URL ?? ANTHROPIC_URL).replace(/(\/v1)?\/?$/, "/v1");
    return createAnthropic({ apiKey: env.ANTHROPIC_API_KEY, baseURL, fetch }).languageModel(id);
  }
  return createOpenAICompatible({
    name: "openai",
    baseURL: env.OPENAI_BASE_URL ?? OPENAI_URL,
    apiKey: env.OPENAI_API_KEY,
    fetch,
    supportsStructuredOutputs: true,
    // Otherwise a streamed reply comes with no count of its tokens.
    includeUsage: true,
    transformRequestBody: ({ max_tokens, ...body }) => ({ ...body, [limitField]: max_tokens }),
  }).languageModel(id);
}
