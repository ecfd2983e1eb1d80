import { isSodaError } from "@/contract/errors";
import { DISK_FULL, isDiskFullError } from "./outage";

/**
 * An error in words that are safe to log or store. Messages from libraries can hold users' text (Drizzle's list the
 * query's parameters), so only their kind, their code and where they were thrown are kept.
 */
export function describeError(error: unknown): string {
  if (isSodaError(error)) return error.message;
  if (isDiskFullError(error)) return DISK_FULL;
  if (!(error instanceof Error)) return "An unknown error";
  if (error.cause instanceof Error) return describeError(error.cause);
  const code = "code" in error ? ` ${String(error.code)}` : "";
  const trace = error.stack?.slice(error.stack.indexOf(error.message) + error.message.length);
  const origin = trace?.match(/^\s+(at .+)$/m)?.[1];
  return `${error.name}${code}${origin ? ` ${origin}` : ""}`;
}

/** For whoever ran a command. A file's error names its path, and any other library's may quote a secret. */
export function explainFailure(error: unknown): string {
  const isSafe = isSodaError(error) || (error instanceof Error && "path" in error && "syscall" in error);
  return isSafe ? error.message : `It failed with ${describeError(error)}.`;
}
