import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, MemorySoda } from "@/client";
import { between, type Random } from "../harness/random";
import type { Cluster } from "./cluster";
import type { Ledger } from "./ledger";

/** Far longer than any outage that the run causes. */
const PATIENCE_MS = 90_000;
const DOUBLED_SHARE = 0.15;

export type Send<T> = (client: MemorySoda) => Promise<T>;

/** Both give null for "not found". */
export interface Caller {
  /** Tries either instance until one gives a definite answer. */
  ask<T>(send: Send<T>): Promise<T | null>;
  /** The same, and now and then to both at once, as a client that gave up on a slow reply would. */
  write<T>(send: Send<T>): Promise<T | null>;
  /** Resolves when this many more calls have been answered. */
  untilAnswered(calls: number): Promise<void>;
  counts: { answered: number; repeated: number };
}

export function createCaller({ urls, apiKey }: Cluster, ledger: Ledger, random: Random): Caller {
  const clients = urls.map((baseUrl) => new MemorySoda({ baseUrl, apiKey, maxRetries: 0, timeout: PATIENCE_MS }));
  const counts = { answered: 0, repeated: 0 };

  async function ask<T>(send: Send<T>, first = between(random, 0, 1)): Promise<T | null> {
    const deadline = Date.now() + PATIENCE_MS;
    for (let tries = 0; Date.now() < deadline; tries++) {
      try {
        const answer = await send(clients[(first + tries) % 2] as MemorySoda);
        counts.answered++;
        return answer;
      } catch (error) {
        if (error instanceof ApiError && error.status === 404) return null;
        if (error instanceof ApiError && error.status !== 503) {
          const detail = `${error.status} to request ${error.requestId}: ${error.message}`;
          ledger.violations.push({ invariant: "answers", detail });
          if (error.status < 500) return null;
        }
        counts.repeated++;
        await sleep(Math.min(tries * 50, 300));
      }
    }
    throw new Error(`No instance answered for ${PATIENCE_MS / 1000} s.`);
  }

  async function write<T>(send: Send<T>): Promise<T | null> {
    if (random() >= DOUBLED_SHARE) return ask(send);
    counts.repeated++;
    const [first, second] = await Promise.all([ask(send, 0), ask(send, 1)]);
    return first ?? second;
  }

  async function untilAnswered(calls: number): Promise<void> {
    for (const goal = counts.answered + calls; counts.answered < goal; ) await sleep(10);
  }

  return { ask, write, untilAnswered, counts };
}
