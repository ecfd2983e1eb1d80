import { and, eq, gt, inArray, lt, type SQL } from "drizzle-orm";
import type { StuckParts } from "@/contract/health";
import { MINUTE_MS } from "@/contract/time";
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
export async function findStuck(services: Services): Promise<StuckParts> {
  const since = new Date(services.now().getTime() - PATIENCE_MS);
  const threads: StuckParts = (await hasOverdueThread(services, since)) ? ["threads"] : [];
  return services.models.language() ? [...threads, ...(await stuckEpisodes(services, since))] : threads;
}
