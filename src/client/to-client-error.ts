import { isTRPCClientError } from "@trpc/client";
import type { AppRouter } from "@/api/router";
import { type ErrorBody, type ErrorCode, errorStatus } from "@/contract/errors";
import { ApiError, AuthError, type MemorySodaError, NetworkError } from "./errors";

function refusal(status: number, body: ErrorBody): ApiError {
  return status === 401 || status === 403 ? new AuthError(status, body) : new ApiError(status, body);
}

/** A reply that is not Soda's, such as a proxy's error page. */
export function foreignReply(status: number, baseUrl: string): ApiError {
  const known = (Object.keys(errorStatus) as ErrorCode[]).find((code) => errorStatus[code] === status);
  const error = `${baseUrl} answered ${status}, but not as Soda does. Check the address, and any proxy before it.`;
  return refusal(status, { error, code: known ?? (status >= 500 ? "unavailable" : "invalid"), requestId: "" });
}

export function toClientError(error: unknown, baseUrl: string, signal: AbortSignal): MemorySodaError {
  if (isTRPCClientError<AppRouter>(error)) {
    if (error.cause instanceof ApiError) return error.cause;
    if (error.data?.httpStatus) {
      const { httpStatus, ...body } = error.data;
      return refusal(httpStatus, body);
    }
  }
  if (!signal.aborted) return new NetworkError(`No answer from Soda at ${baseUrl}. Is it running?`, { cause: error });
  const timedOut = signal.reason instanceof Error && signal.reason.name === "TimeoutError";
  const message = timedOut ? `Soda at ${baseUrl} did not answer in time.` : "The call was aborted.";
  return new NetworkError(message, { cause: signal.reason });
}
