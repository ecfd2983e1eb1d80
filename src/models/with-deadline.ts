import { SodaError } from "@/contract/errors";

/** Runs a call that ends when its caller gives up or its time runs out, and says which it was. */
export async function withDeadline<T>(
  model: string,
  timeoutMs: number,
  callerSignal: AbortSignal | undefined,
  run: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  // A listener costs much less than AbortSignal.any, and a recall waits for this.
  const deadline = new AbortController();
  const abort = (): void => deadline.abort();
  const timer = setTimeout(abort, timeoutMs);
  callerSignal?.addEventListener("abort", abort);
  try {
    callerSignal?.throwIfAborted();
    return await run(deadline.signal);
  } catch (error) {
    if (callerSignal?.aborted) throw new SodaError("unavailable", `The call to ${model} was cancelled.`);
    if (!deadline.signal.aborted) throw error;
    const message = `${model} did not answer within ${timeoutMs / 1000} s. Raise MODEL_TIMEOUT_MS if it needs longer.`;
    // Not an outage, which is waited out for ever: the provider charges for each try, and this input may never finish.
    throw new SodaError("unavailable", message);
  } finally {
    clearTimeout(timer);
    callerSignal?.removeEventListener("abort", abort);
  }
}
