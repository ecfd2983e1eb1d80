import { z } from "zod";

export const usageInput = z.object({ days: z.int().min(1).max(366).describe("How many UTC days, ending today.") });

const totals = z.object({
  calls: z.int(),
  failures: z.int(),
  inputTokens: z.int(),
  outputTokens: z.int(),
  ms: z.number(),
});

const latency = z.object({ recalls: z.int(), p50: z.number(), p95: z.number() });
export type Latency = z.output<typeof latency>;

export const usage = z.object({
  days: z.array(z.string()).describe("Every day of the period, oldest first."),
  models: z.array(totals.extend({ day: z.string(), model: z.string(), purpose: z.string() })),
  datasets: z.array(totals.extend({ dataset: z.string() })),
  latency: latency.nullable().describe("Over the whole period, in milliseconds. Null with no recall."),
  latencyByDay: z.array(latency.extend({ day: z.string() })),
});
export type Usage = z.output<typeof usage>;
