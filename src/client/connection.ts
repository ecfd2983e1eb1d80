import {
  createTRPCClient,
  httpBatchStreamLink,
  httpLink,
  isTRPCClientError,
  splitLink,
  type TRPCClient,
} from "@trpc/client";
import type { AppRouter } from "@/api/router";
import { type ErrorBody, type ErrorCode, errorStatus } from "@/contract/errors";
import { ApiError, AuthError, isTransient, MemorySodaError, NetworkError } from "./errors";

function refusal(status: number, body: ErrorBody): ApiError {
  return status === 401 || status === 403 ? new AuthError(status, body) : new ApiError(status, body);
}

/** A reply that is not Soda's, such as a proxy's error page. */
function foreignReply(status: number, baseUrl: string): ApiError {
  const known = (Object.keys(errorStatus) as ErrorCode[]).find((code) => errorStatus[code] === status);
  const error = `${baseUrl} answered ${status}, but not as Soda does. Check the address, and any proxy before it.`;
  return refusal(status, { error, code: known ?? (status >= 500 ? "unavailable" : "invalid"), requestId: "" });
}

function toClientError(error: unknown, baseUrl: string, signal: AbortSignal): MemorySodaError {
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

export interface MemorySodaOptions {
  /** By default MEMORY_SODA_BASE_URL, or else http://localhost:3004. */
  baseUrl?: string;
  /** By default MEMORY_SODA_API_KEY. */
  apiKey?: string;
  /** Milliseconds that a call may take, with all its tries. 60,000 by default. */
  timeout?: number;
  /** Further tries of a call that is safe to repeat, or that a rate limit refused. 2 by default. */
  maxRetries?: number;
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Replaces the client's `timeout` for this call. */
  timeoutMs?: number;
  /** Replaces the client's `maxRetries` for this call. */
  maxRetries?: number;
}

export interface DeleteOptions extends CallOptions {
  /** Reports what would go, and changes nothing. */
  dryRun?: boolean;
}

type Send<T> = (options: { signal: AbortSignal; context?: { stream: true } }) => Promise<T>;

const FIRST_WAIT_MS = 200;

function fromEnvironment(name: string): string | undefined {
  return globalThis.process?.env?.[name] || undefined;
}

/** The server never sees a call's options, so a misspelt or misplaced `dryRun` there would really delete. */
function refuseUnknown({ signal: _, timeoutMs: __, maxRetries: ___, ...others }: CallOptions): void {
  const [name] = Object.entries(others).find(([, value]) => value !== undefined) ?? [];
  if (name === undefined) return;
  const error = `${name} is not valid in this method's last argument, so nothing was sent. Check its spelling and place.`;
  throw refusal(400, { error, code: "invalid", requestId: "" });
}

/** How long to wait before another try, or null if one cannot help. */
function waitBeforeRetry(error: MemorySodaError, retries: number): number | null {
  if (!isTransient(error)) return null;
  const asked = error instanceof ApiError ? error.body.retryAfterMs : undefined;
  return asked ?? FIRST_WAIT_MS * 2 ** retries * (0.5 + Math.random());
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    signal.addEventListener("abort", () => resolve(clearTimeout(timer)), { once: true });
  });
}

/** tRPC would report a proxy's error page as bad JSON, and lose its status. */
function refusingForeignReplies(send: typeof fetch | undefined, baseUrl: string): typeof fetch {
  return async (url, init) => {
    const response = await (send ?? fetch)(url, init);
    if (response.ok || response.headers.has("x-request-id")) return response;
    await response.body?.cancel();
    throw foreignReply(response.status, baseUrl);
  };
}

/** The typed tRPC client, with deadlines, retries and Soda's errors around its calls. */
export class Connection {
  readonly trpc: TRPCClient<AppRouter>;
  private readonly baseUrl: string;
  private readonly timeout: number;
  private readonly maxRetries: number;

  constructor(options: MemorySodaOptions) {
    const { baseUrl = fromEnvironment("MEMORY_SODA_BASE_URL") ?? "http://localhost:3004" } = options;
    const apiKey = (options.apiKey ?? fromEnvironment("MEMORY_SODA_API_KEY"))?.trim();
    if (!apiKey) throw new MemorySodaError("No API key. Pass `apiKey`, or set MEMORY_SODA_API_KEY.");
    if (!/^https?:\/\//i.test(baseUrl)) throw new MemorySodaError("The base URL must start with http:// or https://.");
    this.baseUrl = baseUrl.replace(/\/+$/, "");
    this.timeout = options.timeout ?? 60_000;
    this.maxRetries = options.maxRetries ?? 2;
    // Reads are POSTed too, which keeps users' text out of URLs, and so out of proxies' logs.
    const link = {
      url: `${this.baseUrl}/api/trpc`,
      headers: { authorization: `Bearer ${apiKey}` },
      methodOverride: "POST",
      fetch: refusingForeignReplies(options.fetch, this.baseUrl),
    } as const;
    const condition = ({ context }: { context: { stream?: unknown } }): boolean => context.stream === true;
    this.trpc = createTRPCClient<AppRouter>({
      links: [splitLink({ condition, true: httpBatchStreamLink(link), false: httpLink(link) })],
    });
  }

  /** For a call that does the same however often it arrives. */
  retrying<T>(send: Send<T>, call: CallOptions = {}): Promise<T> {
    return this.send(send, call, true);
  }

  /** For a call that would do more, or answer otherwise, if it arrived twice. */
  once<T>(send: Send<T>, call: CallOptions = {}): Promise<T> {
    return this.send(send, call, false);
  }

  /** For a deletion whose method takes `dryRun` among the call's options. */
  deleting<T>(send: Send<T>, { dryRun: _, ...call }: DeleteOptions = {}): Promise<T> {
    return this.once(send, call);
  }

  /** The deadline covers only the start of the stream. */
  async *stream<T>(open: Send<AsyncIterable<T>>, call: CallOptions = {}): AsyncGenerator<T> {
    const reading = new AbortController();
    const stopped = call.signal ? AbortSignal.any([reading.signal, call.signal]) : reading.signal;
    try {
      yield* await this.retrying(
        ({ signal }) => open({ signal: AbortSignal.any([signal, stopped]), context: { stream: true } }),
        call,
      );
    } catch (error) {
      throw error instanceof MemorySodaError ? error : toClientError(error, this.baseUrl, stopped);
    } finally {
      reading.abort();
    }
  }

  private async send<T>(send: Send<T>, call: CallOptions, isRepeatable: boolean): Promise<T> {
    refuseUnknown(call);
    const { timeoutMs = this.timeout, maxRetries = this.maxRetries } = call;
    const deadline = Date.now() + timeoutMs;
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(new DOMException("The call timed out.", "TimeoutError")), timeoutMs);
    const signal = call.signal ? AbortSignal.any([limit.signal, call.signal]) : limit.signal;
    try {
      for (let retries = 0; ; retries++) {
        try {
          return await send({ signal });
        } catch (cause) {
          const error = toClientError(cause, this.baseUrl, signal);
          // A call that a rate limit refused has done nothing.
          const mayRepeat = isRepeatable || (error instanceof ApiError && error.status === 429);
          const wait = mayRepeat && retries < maxRetries && !signal.aborted ? waitBeforeRetry(error, retries) : null;
          if (wait === null || Date.now() + wait >= deadline) throw error;
          await pause(wait, signal);
        }
      }
    } finally {
      clearTimeout(timer);
    }
  }
}
