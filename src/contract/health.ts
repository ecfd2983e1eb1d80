import { z } from "zod";

export const stuckParts = z
  .array(z.enum(["threads", "episodes", "model"]))
  .describe("What has not moved for ten minutes: due `threads`, due `episodes`, or calls to the `model`.");
export type StuckParts = z.output<typeof stuckParts>;

export const health = z.object({
  status: z.enum(["ok", "degraded"]).describe("`degraded` still takes writes and serves recall."),
  services: z.object({ postgres: z.literal("ok"), pipeline: z.literal("stuck").optional() }),
  stuck: stuckParts.optional(),
});
export type Health = z.output<typeof health>;
