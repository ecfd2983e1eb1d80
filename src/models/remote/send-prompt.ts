import {
  extractJsonMiddleware,
  extractReasoningMiddleware,
  type FinishReason,
  generateText,
  type JSONSchema7,
  type LanguageModelMiddleware,
  type LanguageModelUsage,
  type ModelMessage,
  Output,
  streamText,
  wrapLanguageModel,
} from "ai";
import type { Generation, Reply } from "../language/checked-language-model";
import type { ModelName } from "../model-name";
import type { Call } from "../models";
import type { ModelVariables } from "../variables";
import type { Capabilities } from "./capabilities";
import { sdkModel } from "./providers";

export interface PromptRequest extends Pick<Call, "abortSignal" | "onText"> {
  name: ModelName;
  env: ModelVariables;
  capabilities: Capabilities;
  generation: Generation & { maxOutputTokens: number };
}

interface Generated {
  text: string;
  reasoningText: string | undefined;
  finishReason: FinishReason;
  rawFinishReason: string | undefined;
  usage: LanguageModelUsage;
}

type SdkRequest = Parameters<typeof generateText>[0] & Parameters<typeof streamText>[0];

const FINISHES: Partial<Record<FinishReason, Reply["finish"]>> = {
  stop: "stop",
  length: "length",
  "content-filter": "blocked",
};

/** What some compatible servers, such as Together's, call a whole reply. */
const WHOLE_REPLY = /^(eos|eos_token|end|end_turn)$/;

const THINKING_TAGS = ["think", "thinking"];
const OPEN_THINKING = /^\s*<think(ing)?>/;
const LEADING_THINKING = /^\s*<(think(?:ing)?)>.*?<\/\1>/s;

/** Gemini and OpenAI cache a repeated start unasked. Anthropic caches up to a mark, and the others ignore this. */
const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** The fixed text comes first, and is marked at its end. */
function messagesOf({ name, capabilities, generation }: PromptRequest): ModelMessage[] {
  const { instructions, examples = [], input, schema } = generation;
  // A compatible server may ignore a schema, or never show it to the model. Examples show the shape too.
  const showsSchema =
    schema && (capabilities.json !== "schema" || (name.provider === "openai" && examples.length === 0));
  const shape = showsSchema ? `\n\nReply with JSON alone, in this JSON Schema:\n${JSON.stringify(schema)}` : "";
  const fixed: ModelMessage[] = examples.flatMap((example) => [
    { role: "user", content: example.input },
    { role: "assistant", content: example.reply },
  ]);
  if (capabilities.systemRole) fixed.unshift({ role: "system", content: instructions + shape });
  else fixed.unshift({ role: "user", content: instructions + shape }, { role: "assistant", content: "Understood." });
  const marked = { ...(fixed.at(-1) as ModelMessage), providerOptions: CACHE_MARK };
  return [...fixed.with(-1, marked), { role: "user", content: input }];
}

/** A model that is held to no schema may put a fence round its JSON, and a sentence before or after. */
function jsonIn(text: string): string {
  if (OPEN_THINKING.test(text)) return text;
  const fenced = /^```(?:json)?\s*(\{.*?\})\s*```/ms.exec(text)?.[1];
  return fenced ?? text.slice(Math.max(0, text.indexOf("{")), text.lastIndexOf("}") + 1 || undefined);
}

/** The last in the list sees the reply first. */
function middlewareFor({ generation, onText }: PromptRequest): LanguageModelMiddleware[] {
  const json = generation.schema ? [extractJsonMiddleware({ transform: jsonIn })] : [];
  // A reply may quote a user who wrote about such tags, so then only a block that opens it counts as thinking.
  if (!onText && generation.input.includes("</think")) {
    return [...json, extractJsonMiddleware({ transform: (text) => text.replace(LEADING_THINKING, "") })];
  }
  // Some chat templates write the opening tag themselves. In a stream, assuming that would hide every other reply.
  const startWithReasoning = !onText;
  return [...json, ...THINKING_TAGS.map((tagName) => extractReasoningMiddleware({ tagName, startWithReasoning }))];
}

/** Asks for JSON but leaves it unparsed, so that a cut-off or blocked reply is reported as that. */
function outputFor({ generation: { schema }, capabilities: { json } }: PromptRequest): SdkRequest["output"] {
  if (!schema || json === "text") return undefined;
  const format = { type: "json", schema: json === "schema" ? (schema as JSONSchema7) : undefined } as const;
  return { ...Output.text(), responseFormat: Promise.resolve(format) };
}

async function wholeReply(request: SdkRequest): Promise<Generated> {
  const generated = await generateText(request);
  // A gateway whose provider fails part of the way has already sent its 200.
  const failure = (generated.response.body as { choices?: { error?: unknown }[] } | undefined)?.choices?.[0]?.error;
  if (failure) throw failure;
  return generated;
}

async function streamReply(request: SdkRequest, onText: (piece: string) => void): Promise<Generated> {
  // The SDK's own handler prints the error, which may repeat the prompt.
  const reply = streamText({ ...request, onError: () => {} });
  for await (const part of reply.fullStream) {
    if (part.type === "error") throw part.error;
    if (part.type === "text-delta") onText(part.text);
  }
  return (await reply.steps).at(-1) as Generated;
}

/** One request, through the AI SDK. The reply's text holds no thinking. */
export async function sendPrompt(request: PromptRequest): Promise<Reply & { thought: boolean }> {
  const { name, env, capabilities, generation, abortSignal, onText } = request;
  const sdkRequest = {
    model: wrapLanguageModel({
      model: sdkModel(name, env, capabilities.limitField),
      middleware: middlewareFor(request),
    }),
    messages: messagesOf(request),
    allowSystemInMessages: true,
    maxOutputTokens: generation.maxOutputTokens,
    temperature: capabilities.temperature,
    output: outputFor(request),
    maxRetries: 0,
    abortSignal,
  };
  const generated = await (onText ? streamReply(sdkRequest, onText) : wholeReply(sdkRequest));
  const { text, reasoningText, finishReason, rawFinishReason = "", usage } = generated;
  const isStillThinking = OPEN_THINKING.test(text);
  return {
    text: isStillThinking ? "" : text,
    finish: FINISHES[finishReason] ?? (WHOLE_REPLY.test(rawFinishReason) ? "stop" : "other"),
    inputTokens: usage.inputTokens ?? 0,
    outputTokens: usage.outputTokens ?? 0,
    thought: isStillThinking || Boolean(reasoningText?.trim() || usage.outputTokenDetails.reasoningTokens),
  };
}
