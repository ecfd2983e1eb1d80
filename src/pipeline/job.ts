import { MINUTE_MS } from "@/contract/time";
import { describeError } from "@/db/describe-error";
import type { Due, Services } from "@/memory/core/context";

/** What a runner does after a step. It goes to Inngest, so it holds no users' text. */
export type Outcome =
  | { kind: "stop" }
  | { kind: "continue"; step: string }
  | { kind: "sleep"; ms: number }
  | { kind: "retry"; ms: number; reason: string };

export const STOP: Outcome = { kind: "stop" };

/** Background work on things that have ids. Postgres says what is due, so any step may run twice, late or at once. */
export interface Job {
  name: string;
  /** What Inngest calls a run's first step. */
  firstStep: string;
  /** The most steps that run at once. */
  concurrency: number;
  /**
   * Whether it also gets wake-ups that are not due now, such as one for each new message, which a runner may debounce.
   */
  debounced?: boolean;
  /** Whether activity only postpones its work. If so, a run that is already waiting makes any later one needless. */
  waitsForQuiet?: boolean;
  /** For the sweep: what has work due now. */
  due(services: Services, limit: number): Promise<Due[]>;
  /** Does one bounded step. The signal fires when the process is shutting down. */
  step(services: Services, id: string, signal?: AbortSignal): Promise<Outcome>;
}

/** A runner leaves a longer wait to the sweep. */
export const LONGEST_SLEEP_MS = 60 * MINUTE_MS;
const UNEXPECTED_RETRY_MS = 30_000;

/** Never throws, so that no raw error, which may hold users' text, reaches a log or Inngest. */
export async function runStep(
  services: Services,
  job: Job,
  id: string,
  { signal, traceparent }: { signal?: AbortSignal; traceparent?: string } = {},
): Promise<Outcome> {
  const observed = services.telemetry?.beginStep(services, { job: job.name, id, traceparent });
  let outcome: Outcome;
  try {
    outcome = await job.step(observed?.services ?? services, id, signal);
  } catch (error) {
    const reason = describeError(error);
    if (!signal?.aborted) services.log.error({ job: job.name, id, error: reason }, "A background step failed.");
    outcome = { kind: "retry", ms: UNEXPECTED_RETRY_MS, reason };
  }
  observed?.end(outcome.kind);
  return outcome;
}

export function sleepUntil(services: Services, dueAt: Date): Outcome {
  return { kind: "sleep", ms: Math.max(dueAt.getTime() - services.now().getTime(), 1) };
}
