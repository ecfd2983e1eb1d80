import { type FinishReason, generateText, type JSONSchema7, type ModelMessage, Output } from "ai";
import type { Generation, LanguageBackend, Reply } from "../language/checked-language-model";
import type { JsonSchema } from "../language/flat-schema";
import { formatModelName, type ModelName } from "../model-name";
import type { ModelVariables } from "../variables";
import { callProvider } from "./call-provider";
import { providerFor } from "./providers";
import { serviceOf } from "./services";
import { type Generated, streamReply } from "./stream-reply";

const FINISHES: Partial<Record<FinishReason, Reply["finish"]>> = {
  stop: "stop",
  length: "length",
  "content-filter": "blocked",
};

/** What some compatible servers, such as Together's, call a whole reply. */
const WHOLE_REPLY = /^(eos|eos_token|end|end_turn)$/;

function finishOf({ finishReason, rawFinishReason = "" }: Generated): Reply["finish"] {
  return FINISHES[finishReason] ?? (WHOLE_REPLY.test(rawFinishReason) ? "stop" : "other");
}

function turnsOf({ examples = [], input }: Generation): ModelMessage[] {
  const shown = examples.flatMap((example): ModelMessage[] => [
    { role: "user", content: example.input },
    { role: "assistant", content: example.reply },
  ]);
  return [...shown, { role: "user", content: input }];
}

/** Asks for JSON but leaves it unparsed, so that a cut-off or blocked reply is reported as that. */
function unparsedJson(schema: JsonSchema): ReturnType<typeof Output.text> {
  return { ...Output.text(), responseFormat: Promise.resolve({ type: "json", schema: schema as JSONSchema7 }) };
}

export function remoteLanguage(name: ModelName, env: ModelVariables): LanguageBackend {
  const model = providerFor(name, env).languageModel(name.id);
  const service = serviceOf(name, env);
  return {
    name: formatModelName(name),
    inputBudget: env.MODEL_INPUT_TOKENS ?? service.inputTokens,
    async generate(generation, call) {
      const { instructions, maxOutputTokens, schema } = generation;
      const generated = await callProvider(name, env, call, (abortSignal): Promise<Generated> => {
        const request = {
          model,
          system: instructions,
          messages: turnsOf(generation),
          maxOutputTokens,
          temperature: service.temperature,
          output: schema && unparsedJson(schema),
          maxRetries: 0,
          abortSignal,
        };
        return call.onText ? streamReply(request, call.onText) : generateText(request);
      });
      const { inputTokens = 0, outputTokens = 0 } = generated.usage;
      return { text: generated.text, finish: finishOf(generated), inputTokens, outputTokens };
    },
  };
}
