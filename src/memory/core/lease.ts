import { MINUTE_MS } from "@/contract/time";

/** A live process renews its lease, so this is how long a dead one's work waits. */
const LEASE_MS = MINUTE_MS;
const RENEWAL_MS = LEASE_MS / 4;

export function leaseEnd(from: Date): Date {
  return new Date(from.getTime() + LEASE_MS);
}

/** Keeps a lease alive for as long as `work` takes. `renew` must change nothing once the claim has ended. */
export async function whileLeased<T>(renew: () => Promise<unknown>, work: () => Promise<T>): Promise<T> {
  // If the database is away, the next renewal may get through.
  const renewal = setInterval(() => renew().catch(() => {}), RENEWAL_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(renewal);
  }
}
