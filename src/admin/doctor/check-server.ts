import { sql } from "drizzle-orm";
import type { Checkup, Finding } from "@/contract/doctor";
import { type Database, rowsOf } from "@/db/database";
import type { Context } from "@/memory/core/context";
import { embedderCheck, languageCheck } from "./check-models";
import { runCheck } from "./run-check";

/** Longer than `soda doctor`'s default, because the dashboard has no `--timeout`. */
const TIMEOUT_MS = 25_000;

/** A write makes several round trips, so from here on users feel them. */
const FAR_MS = 50;

export const DATABASE_CHECK = { part: "Database", slow: "Check DATABASE_URL, and that no firewall is in the way." };

/** For a database that is open already, so that the time is a query's and not a connection's. */
export async function queryDatabase(db: Database, isEmbedded: boolean): Promise<Finding> {
  const query = sql`select split_part(current_setting('server_version'), ' ', 1) as postgres,
    current_setting('transaction_read_only') as "readOnly",
    (select extversion from pg_extension where extname = 'vector') as pgvector`;
  const began = performance.now();
  const [found] = await rowsOf<{ postgres: string; readOnly: string; pgvector: string | null }>(db, query);
  const ms = Math.round(performance.now() - began);
  if (found?.readOnly === "on") {
    return {
      status: "problem",
      message: "It is read-only. Point DATABASE_URL at the primary, and check its storage quota.",
    };
  }
  const name = `${isEmbedded ? "The embedded Postgres" : "Postgres"} ${found?.postgres}`;
  const answers = `${name}${found?.pgvector ? `, with pgvector ${found.pgvector},` : ""} answered in ${ms} ms.`;
  const isFar = !isEmbedded && ms > FAR_MS;
  return { status: "ok", message: isFar ? `${answers} If it is always so slow, run Soda in its region.` : answers };
}

/** What `soda doctor` checks, from inside a running server. The calls count in the project's usage. */
export async function checkServer(ctx: Context): Promise<Checkup> {
  const owner = { projectId: ctx.access.projectId };
  const plans = [
    { ...DATABASE_CHECK, find: () => queryDatabase(ctx.db, ctx.isEmbedded ?? false) },
    languageCheck(async () => ctx.models, owner),
    embedderCheck(async () => ctx.models, owner),
    ...(ctx.hostChecks ?? []),
  ];
  return { checks: await Promise.all(plans.map((plan) => runCheck(plan, TIMEOUT_MS))) };
}
