import { and, eq, gt, inArray, lt, type SQL, sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { Health, StuckParts } from "@/contract/health";
import { MINUTE_MS } from "@/contract/time";
import { DISK_FULL } from "@/db/outage";
import { episodes } from "@/db/schema/episodes";
import type { Services } from "@/memory/core/context";
import { hasOverdueThread } from "@/memory/episodes/due-threads";
import { lastOutcome, runnable } from "@/memory/episodes/queue";

const PATIENCE_MS = 10 * MINUTE_MS;

async function stuckEpisodes({ db, now }: Services, since: Date): Promise<StuckParts> {
  async function some(...conditions: (SQL | undefined)[]): Promise<boolean> {
    return (
      (
        await db
          .select({ id: episodes.id })
          .from(episodes)
          .where(and(...conditions))
          .limit(1)
      ).length > 0
    );
  }
  const { status, updatedAt, dueAt, heldUntil, processingStartedAt } = episodes;
  if (await some(eq(status, "completed"), gt(updatedAt, since))) return [];
  const wasTurnedAway = inArray(lastOutcome, ["model_down", "rate_limited"]);
  const isTried = gt(dueAt, since);
  if (await some(isTried, lt(processingStartedAt, since), wasTurnedAway)) return ["model"];
  if (await some(eq(status, "processing"), gt(heldUntil, now()))) return [];
  // What waited behind another episode has been free to run only since that one's hold ended.
  return (await some(runnable(since))) ? ["episodes"] : [];
}

/** What has not moved in any project. Waiting in a long queue, for a cap or for a model to be set does not count. */
async function findStuck(services: Services): Promise<StuckParts> {
  const since = new Date(services.now().getTime() - PATIENCE_MS);
  const threads: StuckParts = (await hasOverdueThread(services, since)) ? ["threads"] : [];
  return services.models.language() ? [...threads, ...(await stuckEpisodes(services, since))] : threads;
}

/** `/health` needs no key, so its answer is cached for this long. */
const FRESH_MS = 10_000;

export function recentlyStuck(services: Services): Promise<StuckParts> {
  const last = services.caches.get<{ at: number; stuck?: Promise<StuckParts> }>("pipeline health", () => ({ at: 0 }));
  const at = services.now().getTime();
  if (last.stuck && Math.abs(at - last.at) < FRESH_MS) return last.stuck;
  const stuck = findStuck(services);
  Object.assign(last, { at, stuck });
  stuck.catch(() => delete last.stuck);
  return stuck;
}

/** A stuck pipeline is no error, or a load balancer would take out instances that serve well. */
export async function checkHealth(services: Services): Promise<Health> {
  await services.db.execute(sql`select 1`).catch(() => {
    throw new SodaError("unavailable", "The database does not answer.");
  });
  if (await services.isDiskFull?.()) throw new SodaError("unavailable", DISK_FULL);
  const stuck = await recentlyStuck(services);
  if (stuck.length === 0) return { status: "ok", services: { postgres: "ok" } };
  return { status: "degraded", services: { postgres: "ok", pipeline: "stuck" }, stuck };
}
