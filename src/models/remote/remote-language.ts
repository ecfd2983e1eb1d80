import { type FinishReason, generateText, type JSONSchema7, Output } from "ai";
import type { LanguageBackend, Reply } from "../language/checked-language-model";
import type { JsonSchema } from "../language/flat-schema";
import { formatModelName, type ModelName } from "../model-name";
import type { ModelVariables } from "../variables";
import { callProvider } from "./call-provider";
import { providerFor } from "./providers";
import { type Generated, streamReply } from "./stream-reply";

const GEMINI_INPUT_TOKENS = 32_000;
/** A compatible server does not say how much it takes, and many run small models. */
const OPENAI_INPUT_TOKENS = 8000;

const FINISHES: Partial<Record<FinishReason, Reply["finish"]>> = {
  stop: "stop",
  length: "length",
  "content-filter": "blocked",
};

/** Asks for JSON but leaves it unparsed, so that a cut-off or blocked reply is reported as that. */
function unparsedJson(schema: JsonSchema): ReturnType<typeof Output.text> {
  return { ...Output.text(), responseFormat: Promise.resolve({ type: "json", schema: schema as JSONSchema7 }) };
}

export function remoteLanguage(name: ModelName, env: ModelVariables): LanguageBackend {
  const model = providerFor(name, env).languageModel(name.id);
  const isGemini = name.provider === "google";
  return {
    name: formatModelName(name),
    inputBudget: env.MODEL_INPUT_TOKENS ?? (isGemini ? GEMINI_INPUT_TOKENS : OPENAI_INPUT_TOKENS),
    async generate({ instructions, input, maxOutputTokens, schema }, call) {
      const { text, finishReason, usage } = await callProvider(name, env, call, (abortSignal): Promise<Generated> => {
        const request = {
          model,
          system: instructions,
          prompt: input,
          maxOutputTokens,
          temperature: isGemini ? undefined : 0,
          output: schema && unparsedJson(schema),
          maxRetries: 0,
          abortSignal,
        };
        return call.onText ? streamReply(request, call.onText) : generateText(request);
      });
      const { inputTokens = 0, outputTokens = 0 } = usage;
      return { text, finish: FINISHES[finishReason] ?? "other", inputTokens, outputTokens };
    },
  };
}
