import { z } from "zod";
import { SodaError } from "@/contract/errors";
import { DAY_MS, MINUTE_MS } from "@/contract/time";
import { tooLong } from "../waits";
import { jsonOf, type Refusal } from "./refusal";

/** A spent quota comes back at midnight or when someone pays, so it is tried again at this pace. */
const QUOTA_WAIT_MS = 60 * MINUTE_MS;
const UNSTATED_WAIT_MS = 30_000;
const SHORTEST_WAIT_MS = 1000;

const detail = z.object({
  retryDelay: z.string().optional(),
  violations: z.array(z.object({ quotaId: z.string().optional() })).optional(),
});
const refusal = z.object({ error: z.object({ details: z.array(detail).nullish() }) });

function headerWaitMs(retryAfter = ""): number {
  return retryAfter.includes(":") ? Date.parse(retryAfter) - Date.now() : Number.parseFloat(retryAfter) * 1000;
}

/** Reads a 429. Gemini states its wait in the body, where the AI SDK does not look; other servers use a header. */
export function rateLimitError(model: string, { body, headers }: Refusal): SodaError {
  // OpenAI says this of a request that is larger than a whole minute's allowance, which no wait will let through.
  if (body.includes("Request too large")) {
    return tooLong(`${model} refused an input as over the account's limit. Lower MODEL_INPUT_TOKENS.`);
  }
  const { details } = refusal.safeParse(jsonOf(body)).data?.error ?? {};
  const isUnpaid = body.includes("insufficient_quota");
  const quotaIds = details?.flatMap(({ violations = [] }) => violations.map(({ quotaId }) => quotaId)) ?? [];
  // Gemini asks for a wait of seconds even when the day's quota is gone.
  if (quotaIds.some((id) => id?.includes("PerDay")) || isUnpaid) {
    const quota = isUnpaid ? "account's" : "daily";
    const message = `The ${quota} quota for ${model} is used up. Soda tries again each hour.`;
    return new SodaError("rate_limited", message, { retryAfterMs: QUOTA_WAIT_MS });
  }
  const retryDelay = details?.find((item) => item.retryDelay)?.retryDelay;
  const statedMs = retryDelay ? Number.parseFloat(retryDelay) * 1000 : headerWaitMs(headers["retry-after"]);
  const retryAfterMs = Number.isNaN(statedMs)
    ? UNSTATED_WAIT_MS
    : Math.min(Math.max(Math.round(statedMs), SHORTEST_WAIT_MS), DAY_MS);
  const message = `${model} is over its rate limit, and can be asked again in ${retryAfterMs / 1000} s.`;
  return new SodaError("rate_limited", message, { retryAfterMs });
}
