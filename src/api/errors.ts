import type { TRPCError } from "@trpc/server";
import type { Logger } from "pino";
import { type ErrorBody, type ErrorCode, type Issue, isSodaError, SodaError } from "@/contract/errors";
import { truncate } from "@/contract/text";
import { describeError } from "@/db/describe-error";
import { DISK_FULL, isDeadlock, isDiskFullError, isOutage } from "@/db/outage";

const MAX_ISSUES = 20;
/** A message can repeat the caller's own field names, which may be megabytes long. */
const MAX_MESSAGE_CHARS = 500;

/** tRPC's own refusals, whose messages are about the request's form. */
const TRPC_REFUSALS: Partial<Record<TRPCError["code"], ErrorCode>> = {
  BAD_REQUEST: "invalid",
  PARSE_ERROR: "invalid",
  UNSUPPORTED_MEDIA_TYPE: "invalid",
  NOT_FOUND: "not_found",
  METHOD_NOT_SUPPORTED: "method_not_allowed",
};

function shorten(text: string): string {
  return text.length > MAX_MESSAGE_CHARS ? `${truncate(text, MAX_MESSAGE_CHARS)}…` : text;
}

const REQUIRED = "Required. ";

/** Zod says "Invalid input: expected string, received undefined" of a field that was left out. */
function reworded(message: string): string {
  const type = /^Invalid input: expected (\w+), received undefined$/.exec(message)?.[1];
  if (!type) return message;
  const kind = type === "record" ? "object" : type;
  return `${REQUIRED}Give ${/^[aeiou]/.test(kind) ? "an" : "a"} ${kind}.`;
}

export function invalidInput(all: Issue[]): SodaError {
  const issues = all.slice(0, MAX_ISSUES).map(({ path, message }) => ({
    path: path.map((key) => (typeof key === "string" ? shorten(key) : key)),
    message: shorten(reworded(message)),
  }));
  const [{ path, message } = { path: [], message: "" }] = issues;
  const subject = path.length > 0 ? shorten(path.join(".")) : "The request";
  const others = all.length > 1 ? ` See \`issues\` for more.` : "";
  const fault = message.startsWith(REQUIRED) ? message.replace(REQUIRED, "is missing. ") : `is not valid. ${message}`;
  return new SodaError("invalid", `${subject} ${fault.replace(/\.?$/, ".")}${others}`, { issues });
}

/** The error as its caller may see it, or null if it was not meant for the caller. */
export function refusalIn(error: unknown): SodaError | null {
  if (isSodaError(error)) return error;
  if (!(error instanceof Error) || error.name !== "TRPCError") return null;
  const { cause, code, message } = error as TRPCError;
  if (isSodaError(cause)) return cause;
  if (code === "BAD_REQUEST" && cause && "issues" in cause) return invalidInput(cause.issues as Issue[]);
  const refusal = TRPC_REFUSALS[code];
  return refusal ? new SodaError(refusal, shorten(message)) : null;
}

/** What any transport answers. An unexpected error is logged, and neither the log nor the reply holds its message. */
export function reportError(error: unknown, requestId: string, log: Logger | undefined): ErrorBody {
  const refusal = refusalIn(error);
  if (refusal) return { error: refusal.message, code: refusal.code, ...refusal.details, requestId };
  log?.error({ error: describeError(error) }, "A request failed.");
  if (isDiskFullError(error)) return { error: DISK_FULL, code: "unavailable", requestId };
  if (isDeadlock(error)) return { error: "The dataset is busy. Try again.", code: "unavailable", requestId };
  if (isOutage(error)) {
    return { error: "The database cannot be reached. Try again shortly.", code: "unavailable", requestId };
  }
  return {
    error: "Soda failed unexpectedly. Its log has the cause, under this requestId.",
    code: "internal",
    requestId,
  };
}
