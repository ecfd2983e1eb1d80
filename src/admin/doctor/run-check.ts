import { once } from "node:events";
import type { Check, CheckPlan } from "@/contract/doctor";
import { explainFailure } from "@/db/describe-error";

/** Never throws, and ends in time even if the check ignores its signal. */
export async function runCheck({ part, slow, find }: CheckPlan, timeoutMs: number): Promise<Check> {
  const began = performance.now();
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  const late = once(deadline.signal, "abort").then(() => `It did not answer within ${timeoutMs / 1000} s. ${slow}`);
  const found = await Promise.race([late, find(deadline.signal).catch(explainFailure)]);
  clearTimeout(timer);
  const finding = typeof found === "string" ? ({ status: "problem", message: found } as const) : found;
  return { part, ...finding, ms: Math.round(performance.now() - began) };
}
