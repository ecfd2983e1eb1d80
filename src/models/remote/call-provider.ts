import { APICallError } from "ai";
import { SodaError } from "@/contract/errors";
import { formatModelName, type ModelName } from "../model-name";
import type { Call } from "../models";
import type { ModelVariables } from "../variables";
import { modelDown } from "../waits";
import { withDeadline } from "../with-deadline";
import { rateLimitError } from "./rate-limit";

const TIMEOUT_MS = 120_000;
const BAD_KEY = "API_KEY_INVALID";
/** Gemini's 400 for a region that it does not serve, or serves only with billing on. */
const NOT_SERVED = "FAILED_PRECONDITION";
const TOO_LONG = /context.(length|size|window)|too (long|large)|exceeds the maximum/i;

const VARIABLES = {
  google: { key: "GOOGLE_GENERATIVE_AI_API_KEY", url: "GOOGLE_BASE_URL" },
  openai: { key: "OPENAI_API_KEY", url: "OPENAI_BASE_URL" },
};

function networkCode(error: unknown): string {
  if (!(error instanceof Error)) return "no connection";
  return "code" in error ? String(error.code) : networkCode(error.cause);
}

// A provider's own message may repeat the prompt or the key, so it is matched here and never passed on.
function causeOf(error: unknown, { provider }: ModelName): string {
  const { key, url } = VARIABLES[provider === "google" ? "google" : "openai"];
  const status = APICallError.isInstance(error) ? error.statusCode : 200;
  const body = (APICallError.isInstance(error) && error.responseBody) || "";
  if (status === undefined) return `could not be reached (${networkCode(error)}). Check the network and ${url}.`;
  if (status < 300) return `sent an answer that could not be read. Check ${url}.`;
  if (status === 401 || status === 403 || body.includes(BAD_KEY)) {
    return `refused the key (HTTP ${status}). Check ${key}.`;
  }
  if (body.includes(NOT_SERVED)) {
    return `does not serve this account from here (HTTP ${status}). Check the key's billing and the server's region.`;
  }
  if (status === 404) return `was not found (HTTP 404). It may be retired: check its id and ${url}.`;
  if (status === 413 || TOO_LONG.test(body)) {
    return `refused an input as too long (HTTP ${status}). Lower MODEL_INPUT_TOKENS, or give the server more context.`;
  }
  return status < 500 ? `refused the request (HTTP ${status}).` : `is failing or overloaded (HTTP ${status}).`;
}

/** Whether any other input would have failed alike. */
function isDown(error: unknown): boolean {
  if (!APICallError.isInstance(error)) return false;
  const { statusCode = 500, responseBody = "" } = error;
  if (statusCode < 300 || TOO_LONG.test(responseBody)) return false;
  if ([BAD_KEY, NOT_SERVED].some((code) => responseBody.includes(code))) return true;
  return statusCode >= 500 || [401, 402, 403, 404, 408].includes(statusCode);
}

/** Makes one request, within a deadline, and turns any failure into an error that is safe to store and show. */
export function callProvider<T>(
  name: ModelName,
  env: ModelVariables,
  call: Call,
  request: (abortSignal: AbortSignal) => Promise<T>,
): Promise<T> {
  const model = formatModelName(name);
  return withDeadline(model, env.MODEL_TIMEOUT_MS ?? TIMEOUT_MS, call.abortSignal, async (signal) => {
    try {
      return await request(signal);
    } catch (error) {
      if (APICallError.isInstance(error) && error.statusCode === 429) throw rateLimitError(model, error);
      const message = `${model} ${causeOf(error, name)}`;
      throw isDown(error) ? modelDown(message) : new SodaError("unavailable", message);
    }
  });
}
