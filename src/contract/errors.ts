export const errorStatus = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof errorStatus;

/** One thing wrong with one field of a request. */
export interface Issue {
  path: (string | number)[];
  message: string;
}

/** The body of every failed REST reply, and the `data` of every tRPC error. */
export interface ErrorBody {
  error: string;
  code: ErrorCode;
  issues?: Issue[];
  retryAfterMs?: number;
  requestId: string;
}

export interface ErrorDetails {
  issues?: Issue[];
  retryAfterMs?: number;
}

/** An error whose message is meant for the caller: a sentence that names the cause and, where it can, the cure. */
export class SodaError extends Error {
  override readonly name = "SodaError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: ErrorDetails = {},
  ) {
    super(message);
  }
}

// Next.js evaluates a module once per bundle, so `instanceof` fails on an error thrown by another bundle's copy.
export function isSodaError(error: unknown): error is SodaError {
  return error instanceof Error && error.name === "SodaError";
}
