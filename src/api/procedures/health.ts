import { sql } from "drizzle-orm";
import { z } from "zod";
import { SodaError } from "@/contract/errors";
import type { Database } from "@/db/database";
import { publicProcedure } from "../trpc";

const healthy = z.object({ status: z.literal("ok"), services: z.object({ postgres: z.literal("ok") }) });

async function checkHealth(db: Database): Promise<z.output<typeof healthy>> {
  await db.execute(sql`select 1`).catch(() => {
    throw new SodaError("unavailable", "The database does not answer.");
  });
  return { status: "ok", services: { postgres: "ok" } };
}

export const healthProcedures = {
  health: publicProcedure
    .meta({ rest: { method: "GET", path: "/health" }, summary: "Check that the server and its database answer." })
    .output(healthy)
    .query(({ ctx }) => checkHealth(ctx.db)),
};
