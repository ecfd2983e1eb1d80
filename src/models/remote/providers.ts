import { createGoogleGenerativeAI, type GoogleGenerativeAIProvider } from "@ai-sdk/google";
import { createOpenAICompatible, type OpenAICompatibleProvider } from "@ai-sdk/openai-compatible";
import type { ModelName } from "../model-name";
import type { ModelVariables } from "../variables";

const OPENAI_URL = "https://api.openai.com/v1";

type RequestBody = Record<string, unknown>;

/** OpenAI's own reasoning models refuse `max_tokens` and a temperature, which compatible servers expect. */
function forOpenAiItself({ max_tokens, temperature: _, ...body }: RequestBody): RequestBody {
  return { ...body, max_completion_tokens: max_tokens };
}

export function providerFor(
  { provider }: ModelName,
  env: ModelVariables,
): GoogleGenerativeAIProvider | OpenAICompatibleProvider {
  if (provider === "google") {
    return createGoogleGenerativeAI({ apiKey: env.GOOGLE_GENERATIVE_AI_API_KEY, baseURL: env.GOOGLE_BASE_URL });
  }
  const baseURL = env.OPENAI_BASE_URL ?? OPENAI_URL;
  return createOpenAICompatible({
    name: "openai",
    baseURL,
    apiKey: env.OPENAI_API_KEY,
    supportsStructuredOutputs: true,
    transformRequestBody: baseURL.startsWith(OPENAI_URL) ? forOpenAiItself : undefined,
  });
}
