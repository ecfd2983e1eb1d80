import { SodaError } from "@/contract/errors";
import { errorCode } from "@/db/outage";
import { formatModelName, type ModelName, PROVIDER_VARIABLES } from "../model-name";
import type { Call } from "../models";
import type { ModelVariables } from "../variables";
import { modelDown, tooLong } from "../waits";
import { withDeadline } from "../with-deadline";
import { rateLimitError } from "./rate-limit";
import { redact } from "./redact";
import { readRefusal, TOO_LONG } from "./refusal";

const TIMEOUT_MS = 120_000;
const BAD_KEY = "API_KEY_INVALID";
/** Gemini's 400 for a region that it does not serve, or serves only with billing on. */
const NOT_SERVED = "FAILED_PRECONDITION";
/** Anthropic says these with a 400. */
const UNPAID = /credit balance is too low|reached your specified .*usage limits/i;

export interface ProviderRequest<T> {
  name: ModelName;
  env: ModelVariables;
  call: Call;
  /** The texts that are sent, which no error may repeat. */
  sent: string[];
  send(abortSignal: AbortSignal): Promise<T>;
}

/** `modelDown` where any other input would have failed alike. */
function explain(error: unknown, { name, env, sent }: ProviderRequest<unknown>): SodaError {
  const model = formatModelName(name);
  const { key, url } = PROVIDER_VARIABLES[name.provider as keyof typeof PROVIDER_VARIABLES];
  const refusal = readRefusal(error);
  const { status, body, message } = refusal;
  if (status === undefined) {
    return modelDown(
      `${model} could not be reached (${errorCode(error) || "no connection"}). Check the network and ${url}.`,
    );
  }
  if (status < 300)
    return new SodaError("unavailable", `${model} sent an answer that could not be read. Check ${url}.`);
  if (status === 429) return rateLimitError(model, refusal);
  // What a provider says of a bad key quotes part of it.
  if (status === 401 || body.includes(BAD_KEY)) {
    return modelDown(`${model} refused the key (HTTP ${status}). Check ${key}.`);
  }

  const reason = message && ` It said: ${redact(message, [...sent, env[key] ?? ""])}`;
  const says = (what: string, cure = ""): string => `${model} ${what} (HTTP ${status}).${cure && ` ${cure}`}${reason}`;
  if (status === 402 || UNPAID.test(message)) return modelDown(says("wants payment", "Add credit to the account."));
  if (status === 403) return modelDown(says("refused the key", `Check ${key}, and that it may use this model.`));
  if (body.includes(NOT_SERVED)) {
    return modelDown(says("does not serve this account from here", "Check the key's billing and the server's region."));
  }
  if (status === 404) return modelDown(says("was not found", `It may be retired: check its id and ${url}.`));
  if (status === 413 || TOO_LONG.test(message)) {
    return tooLong(says("refused an input as too long", "Lower MODEL_INPUT_TOKENS, or give the server more context."));
  }
  if (status >= 500 || status === 408) return modelDown(says("is failing or overloaded"));
  return new SodaError("unavailable", says("refused the request"));
}

/** Runs a request within a deadline, and turns any failure into an error that is safe to store and show. */
export function callProvider<T>(request: ProviderRequest<T>): Promise<T> {
  const { name, env, call, send } = request;
  return withDeadline(formatModelName(name), env.MODEL_TIMEOUT_MS ?? TIMEOUT_MS, call.abortSignal, (signal) =>
    send(signal).catch((error: unknown) => Promise.reject(explain(error, request))),
  );
}
