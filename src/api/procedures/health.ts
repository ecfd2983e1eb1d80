import { checkHealth } from "@/admin/health/check-health";
import { health } from "@/contract/health";
import { publicProcedure } from "../trpc";

export const healthProcedures = {
  health: publicProcedure
    .meta({
      rest: { method: "GET", path: "/health" },
      summary: "Check that the database answers and the pipeline moves.",
    })
    .output(health)
    .query(({ ctx }) => checkHealth(ctx)),
};
