import { isSodaError, type SodaError } from "@/contract/errors";

/** Whether an error says only that the model cannot be asked yet. */
export function isWait(error: unknown): error is SodaError {
  return isSodaError(error) && error.details.retryAfterMs !== undefined;
}

/** Whether it is a wait for a local model. Its loader logs that once, so callers do not. */
export function isNotLoaded(error: unknown): boolean {
  return isWait(error) && error.code === "unavailable";
}
