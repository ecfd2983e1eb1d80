import { sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { Health, StuckParts } from "@/contract/health";
import type { Database } from "@/db/database";
import type { Services } from "@/memory/core/context";
import { findStuck } from "./find-stuck";

/** Anyone may ask, so the pipeline is looked at no more often than this. */
const FRESH_MS = 10_000;

const looks = new WeakMap<Database, { at: number; stuck: Promise<StuckParts> }>();

export function recentlyStuck(services: Services): Promise<StuckParts> {
  const { db, now } = services;
  const at = now().getTime();
  const last = looks.get(db);
  if (last && Math.abs(at - last.at) < FRESH_MS) return last.stuck;
  const stuck = findStuck(services);
  looks.set(db, { at, stuck });
  stuck.catch(() => looks.delete(db));
  return stuck;
}

/** A stuck pipeline is no error, or a load balancer would take out instances that serve well. */
export async function checkHealth(services: Services): Promise<Health> {
  await services.db.execute(sql`select 1`).catch(() => {
    throw new SodaError("unavailable", "The database does not answer.");
  });
  const stuck = await recentlyStuck(services);
  if (stuck.length === 0) return { status: "ok", services: { postgres: "ok" } };
  return { status: "degraded", services: { postgres: "ok", pipeline: "stuck" }, stuck };
}
