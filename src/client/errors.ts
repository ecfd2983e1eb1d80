import type { ErrorBody, ErrorCode, Issue } from "@/contract/errors";

/** Every error that the client throws. */
export class MemorySodaError extends Error {
  override name = "MemorySodaError";
}

/** The server answered, and refused or failed. */
export class ApiError extends MemorySodaError {
  override name = "ApiError";
  readonly code: ErrorCode;
  /** What is wrong with each field, if the request was invalid. */
  readonly issues: Issue[];
  /** Finds the request in the server's log. Empty when a proxy answered in the server's place. */
  readonly requestId: string;

  constructor(
    readonly status: number,
    readonly body: ErrorBody,
  ) {
    super(body.error);
    this.code = body.code;
    this.issues = body.issues ?? [];
    this.requestId = body.requestId;
  }
}

/** The API key is unknown, revoked or expired (401), or may not do this (403). */
export class AuthError extends ApiError {
  override name = "AuthError";
}

/** No answer came: the server could not be reached, the call timed out, or it was aborted. */
export class NetworkError extends MemorySodaError {
  override name = "NetworkError";
}

/** Whether the same call may work a little later. */
export function isTransient(error: unknown): boolean {
  return error instanceof NetworkError || (error instanceof ApiError && [429, 502, 503, 504].includes(error.status));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
