import type { Agent } from "undici";
import type { ModelVariables } from "../variables";

/** Node's fetch gives up on an answer after this long, whatever the caller's deadline. */
const NODE_TIMEOUT_MS = 300_000;

let dispatcher: Agent | undefined;

async function patientFetch(url: string, init: object): Promise<unknown> {
  const undici = await import("undici");
  dispatcher ??= new undici.Agent({ headersTimeout: 0, bodyTimeout: 0 });
  return undici.fetch(url, { ...init, dispatcher });
}

/** A fetch that can wait for as long as MODEL_TIMEOUT_MS says. Undefined where Node's own can. */
export function fetchFor({ MODEL_TIMEOUT_MS = 0 }: ModelVariables): typeof fetch | undefined {
  return MODEL_TIMEOUT_MS > NODE_TIMEOUT_MS ? (patientFetch as typeof fetch) : undefined;
}
