import { SodaError } from "@/contract/errors";
import { explainFailure } from "@/db/describe-error";

/** Stops the boot. The message names the variable at fault, and the cure. */
export function bootError(message: string): SodaError {
  return new SodaError("unavailable", message);
}

export function explainBootFailure(error: unknown): string {
  return `Soda cannot start. ${explainFailure(error)}`;
}
