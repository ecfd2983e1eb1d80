import { type Refusal, TOO_LONG } from "./refusal";

/**
 * What a model takes. Its name and its host tell nothing, since any model may sit behind a gateway. So Soda asks for
 * what it would like, and learns from the refusal:
 *
 *     temperature 0, max_tokens 8192             400 "Use 'max_completion_tokens' instead."
 *     temperature 0, max_completion_tokens 8192  400 "'temperature' does not support 0 with this model."
 *     max_completion_tokens 8192                 200, and later calls start from here.
 */
export interface Capabilities {
  temperature: number | undefined;
  limitField: "max_tokens" | "max_completion_tokens";
  /** How JSON is asked for: by a schema, as any JSON, or by the instructions alone. */
  json: "schema" | "object" | "text";
  systemRole: boolean;
  /** The highest limit on a reply that is worth asking for. */
  outputTokens: number;
  /** Whether it has been seen to think, which uses up the reply's limit. */
  thinks: boolean;
}

/** What the refused request asked for. */
export interface Asked {
  limit: number;
  json: boolean;
}

/** No useful reply fits in less, so the input is at fault. */
const LEAST_OUTPUT_TOKENS = 256;
/** A figure that is only just lower may have been misread, and must not lead to thousands of tries. */
const LARGEST_SHARE = 0.9;

const LIMIT = /max_?(completion_|output_?|new_)?tokens|(output|maximum) tokens/i;
const UNKNOWN_FIELD = /unsupported|not (supported|permitted|allowed)|unknown|unrecogni[sz]ed|deprecated|instead/i;
const JSON_FORMAT =
  /response_?(format|schema|mime)|json[_ ](schema|object|mode)|output_(config|format)|structured.output|schema|grammar|contains an invalid argument/i;
const SYSTEM_ROLE = /system (role|message|prompt|instruction)|developer instruction|support 'system'/i;
const CONTEXT_SIZE = /(?:context (?:length|size|window)|max_model_len)\D{0,12}(\d{4,})/i;
const INPUT_SIZE = /(?<!at least )\b(\d+) (?:input tokens|in the messages|of text input|in your prompt)/i;
const OUTPUT_SIZE = /(?:afford|at most|limit of|less than or equal to|\[1,| >) `?(\d+)/i;

function stated(pattern: RegExp, message: string): number {
  return Number(pattern.exec(message)?.[1]);
}

/** The limit that a refusal says would fit, or else half of the one refused. */
function lowerLimit(message: string, limit: number): Partial<Capabilities> | null {
  const contextTokens = stated(CONTEXT_SIZE, message);
  const fits = [contextTokens - stated(INPUT_SIZE, message), stated(OUTPUT_SIZE, message)].find((size) => size < limit);
  const outputTokens = Math.floor(fits === undefined ? limit / 2 : Math.min(fits, limit * LARGEST_SHARE));
  return outputTokens < LEAST_OUTPUT_TOKENS ? null : { outputTokens };
}

/** The most tokens of input and reply together. */
export function contextStatedIn({ message }: Refusal): number {
  return stated(CONTEXT_SIZE, message) || Infinity;
}

/** What to change so that a refused request may pass, or null if nothing would help. No change can be made twice. */
export function adjustmentFor(
  { status, message }: Refusal,
  sent: Capabilities,
  asked: Asked,
): Partial<Capabilities> | null {
  // OpenRouter reserves credit for the longest reply that the limit allows.
  if (status === 402) return LIMIT.test(message) ? lowerLimit(message, asked.limit) : null;
  // OpenAI and Groq count the limit against the tokens that an account may use in a minute.
  if (message.includes("Request too large")) return lowerLimit(message, asked.limit);
  if (status !== 400 && status !== 422 && !(status === 500 && TOO_LONG.test(message))) return null;
  if (sent.temperature !== undefined && /temperature/i.test(message)) return { temperature: undefined };
  if (TOO_LONG.test(message)) return lowerLimit(message, asked.limit);
  if (LIMIT.test(message)) {
    const isUnknown = sent.limitField === "max_tokens" && UNKNOWN_FIELD.test(message);
    return isUnknown ? { limitField: "max_completion_tokens" } : lowerLimit(message, asked.limit);
  }
  if (asked.json && sent.json !== "text" && JSON_FORMAT.test(message)) {
    return { json: sent.json === "schema" ? "object" : "text" };
  }
  return sent.systemRole && SYSTEM_ROLE.test(message) ? { systemRole: false } : null;
}
