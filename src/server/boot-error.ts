import { isSodaError, SodaError } from "@/contract/errors";
import { describeError } from "@/db/describe-error";

/** Stops the boot. The message names the variable at fault, and the cure. */
export function bootError(message: string): SodaError {
  return new SodaError("unavailable", message);
}

export function explainBootFailure(error: unknown): string {
  return `Soda cannot start. ${isSodaError(error) ? error.message : `It failed with ${describeError(error)}.`}`;
}
