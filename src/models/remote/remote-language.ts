import type { Generation, LanguageBackend, Reply } from "../language/checked-language-model";
import { formatModelName, type ModelName } from "../model-name";
import type { Call } from "../models";
import type { ModelVariables } from "../variables";
import { callProvider } from "./call-provider";
import { adjustmentFor, type Capabilities, contextStatedIn } from "./capabilities";
import { readRefusal } from "./refusal";
import { sendPrompt } from "./send-prompt";

/** The limit on a reply whose prompt sets none. A model that repeats itself would otherwise run on at the user's cost. */
const OUTPUT_TOKENS = 8192;
/** Added to the limit for a model that thinks. */
const THINKING_TOKENS = 16_000;
/** How much of a small context the input may take. */
const INPUT_SHARE = 0.65;

/** A new account with OpenAI or Anthropic may send about 30,000 tokens a minute. */
function usualInputTokens({ provider }: ModelName, { OPENAI_BASE_URL }: ModelVariables): number {
  if (provider === "google") return 32_000;
  // This cannot be learnt from a refusal: Ollama's context is 4,096 tokens, and it drops what does not fit in silence.
  return provider === "openai" && OPENAI_BASE_URL ? 3000 : 8000;
}

export function remoteLanguage(name: ModelName, env: ModelVariables): LanguageBackend {
  const inputTokens = env.MODEL_INPUT_TOKENS ?? usualInputTokens(name, env);
  let contextTokens = Infinity;
  let known: Capabilities = {
    // Small models need it. Gemini's and Anthropic's current ones ignore or refuse it.
    temperature: name.provider === "openai" ? 0 : undefined,
    limitField: "max_tokens",
    json: "schema",
    systemRole: true,
    outputTokens: Infinity,
    thinks: false,
  };

  /** A refusal costs no tokens, so the request is sent again at once, as the refusal asks. */
  async function generate(
    generation: Generation,
    call: Call,
    capabilities: Capabilities,
    isFirstTry = false,
  ): Promise<Reply> {
    const wanted = (generation.maxOutputTokens ?? OUTPUT_TOKENS) + (capabilities.thinks ? THINKING_TOKENS : 0);
    const limit = Math.min(wanted, capabilities.outputTokens);
    const { abortSignal, onText } = call;
    const request = { name, env, capabilities, abortSignal, onText };
    let reply: Awaited<ReturnType<typeof sendPrompt>>;
    try {
      reply = await sendPrompt({ ...request, generation: { ...generation, maxOutputTokens: limit } });
    } catch (error) {
      const refusal = readRefusal(error);
      contextTokens = Math.min(contextTokens, contextStatedIn(refusal));
      const adjustment = adjustmentFor(refusal, capabilities, { limit, json: generation.schema !== undefined });
      if (adjustment) return generate(generation, call, { ...capabilities, ...adjustment });
      // Adjustments are normally remembered only after a success. After a rate limit they are kept too, so that the
      // next try does not spend requests on learning them again.
      if (refusal.status === 429) known = capabilities;
      throw error;
    }

    const { thought, ...result } = reply;
    const isCutOff = reply.finish === "length";
    // A limit that was lowered for a longer input, or for less credit, may be too low now.
    const outputTokens = isCutOff ? Infinity : capabilities.outputTokens;
    known = { ...capabilities, outputTokens, thinks: capabilities.thinks || thought };
    const mayHaveMoreRoom = (thought && !capabilities.thinks) || (isFirstTry && limit < wanted);
    if (!isCutOff || !mayHaveMoreRoom || onText) return result;
    const again = await generate(generation, call, known);
    return {
      ...again,
      inputTokens: again.inputTokens + reply.inputTokens,
      outputTokens: again.outputTokens + reply.outputTokens,
    };
  }

  return {
    name: formatModelName(name),
    get inputBudget() {
      return Math.min(inputTokens, Math.floor(contextTokens * INPUT_SHARE));
    },
    generate: (generation, call) =>
      callProvider({
        name,
        env,
        call,
        sent: [generation.instructions, generation.input],
        send: (abortSignal) => generate(generation, { ...call, abortSignal }, known, true),
      }),
  };
}
