import { type ErrorDetails, isSodaError, SodaError } from "@/contract/errors";

/** How long the error asks its caller to wait before trying again, if it does. */
export function retryAfterOf(error: unknown): number | undefined {
  return isSodaError(error) ? error.details.retryAfterMs : undefined;
}

/** Whether an error says only that the model cannot be asked yet. */
export function isWait(error: unknown): error is SodaError {
  return retryAfterOf(error) !== undefined;
}

/** Whether it is a wait for a local model. Its loader logs that once, so callers do not. */
export function isNotLoaded(error: unknown): boolean {
  return isWait(error) && error.code === "unavailable";
}

/** What keeps a model from any input, besides its own rate limit. */
export type Obstacle = "model_down" | "capped";

/** The model cannot be reached, is failing, or refuses the server's key. Nobody knows for how long. */
export function modelDown(message: string): SodaError {
  return Object.assign(new SodaError("unavailable", message), { obstacle: "model_down" });
}

/** The input or its reply did not fit, so that less input may pass. */
export function tooLong(message: string): SodaError {
  return Object.assign(new SodaError("unavailable", message), { isTooLong: true });
}

export function isTooLong(error: unknown): boolean {
  return isSodaError(error) && "isTooLong" in error;
}

export function capReached(message: string, details: ErrorDetails): SodaError {
  return Object.assign(new SodaError("rate_limited", message, details), { obstacle: "capped" });
}

export function obstacleIn(error: unknown): Obstacle | null {
  return isSodaError(error) && "obstacle" in error ? (error.obstacle as Obstacle) : null;
}
