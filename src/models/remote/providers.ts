import { createGoogleGenerativeAI, type GoogleGenerativeAIProvider } from "@ai-sdk/google";
import { createOpenAICompatible, type OpenAICompatibleProvider } from "@ai-sdk/openai-compatible";
import type { ModelName } from "../model-name";
import type { ModelVariables } from "../variables";
import { fetchFor } from "./patient-fetch";
import { OPENAI_URL, serviceOf } from "./services";

export function providerFor(
  name: ModelName,
  env: ModelVariables,
): GoogleGenerativeAIProvider | OpenAICompatibleProvider {
  const fetch = fetchFor(env);
  if (name.provider === "google") {
    return createGoogleGenerativeAI({ apiKey: env.GOOGLE_GENERATIVE_AI_API_KEY, baseURL: env.GOOGLE_BASE_URL, fetch });
  }
  const { outputLimitField = "max_tokens" } = serviceOf(name, env);
  return createOpenAICompatible({
    name: "openai",
    baseURL: env.OPENAI_BASE_URL ?? OPENAI_URL,
    apiKey: env.OPENAI_API_KEY,
    fetch,
    supportsStructuredOutputs: true,
    // Otherwise a streamed reply comes with no count of its tokens.
    includeUsage: true,
    transformRequestBody: ({ max_tokens, ...body }) => ({ ...body, [outputLimitField]: max_tokens }),
  });
}
