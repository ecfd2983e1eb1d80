import { and, eq, exists, inArray, isNotNull } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { MergeDatasetInput, MergedDataset } from "@/contract/history";
import { episodes } from "@/db/schema/episodes";
import { facts, tellings } from "@/db/schema/facts";
import { passages } from "@/db/schema/passages";
import { receipts } from "@/db/schema/receipts";
import { schedules } from "@/db/schema/schedules";
import { threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import { type Change, changeDataset, lockForErasure } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findDataset, findOrCreateDataset } from "@/memory/core/find-dataset";
import { queuedAt, wakeNextEpisode } from "@/memory/episodes/queue";
import { eraseDataset } from "@/memory/erasure/apply-plan";
import { dropIndex } from "@/memory/index/index-cache";
import { moveUsage } from "@/projects/usage/add-usage";
import { moveFacts } from "./move-facts";

/**
 * Moves all that one dataset holds into another, as when a visitor signs in. Threads keep their ids. The dataset that
 * stays learns it all now, so `asOf` an earlier time answers as it did.
 */
export async function mergeDataset(ctx: Context, input: MergeDatasetInput): Promise<MergedDataset> {
  if (input.dataset === input.into) throw new SodaError("invalid", "Give two different datasets to merge.");
  const [source] = await Promise.all([findDataset(ctx, input.dataset), findDataset(ctx, input.into)]);
  if (!source) return { ...input, moved: { threads: 0, episodes: 0, facts: 0 }, lostKeys: [] };
  const target = await findOrCreateDataset(ctx, input.into);

  const merged = await changeDataset(ctx, target.id, async (change) => {
    await lockForErasure(change.tx, source.id);
    const lostKeys = await releaseTakenKeys(change, source.id);
    if (ctx.models.language()) await queueForJudge(change, source.id);
    const moved = {
      threads: await moveThreads(change, source.id),
      episodes: await moveEpisodes(change, source.id),
      facts: await moveFacts(change, source.id),
    };
    await change.tx.update(receipts).set({ datasetId: target.id }).where(eq(receipts.datasetId, source.id));
    await moveUsage(change.tx, source.id, target.id);
    await eraseDataset(change.tx, source.id);
    return { ...input, moved, lostKeys };
  });
  dropIndex(ctx, source.id);
  return merged;
}

async function releaseTakenKeys({ tx, datasetId }: Change, sourceId: string): Promise<string[]> {
  const taken = subquery.select({ key: threads.key }).from(threads).where(eq(threads.datasetId, datasetId));
  const released = await tx
    .update(threads)
    .set({ key: null })
    .where(and(eq(threads.datasetId, sourceId), inArray(threads.key, taken)))
    .returning({ id: threads.id });
  return released.map(({ id }) => id);
}

/** Some conflicts only a model sees, so each episode that gave facts meets the other dataset's, if it has any. */
async function queueForJudge(change: Change, sourceId: string): Promise<void> {
  const known = subquery.select({ id: facts.id }).from(facts).where(eq(facts.datasetId, change.datasetId));
  const told = subquery.select({ id: tellings.id }).from(tellings).where(eq(tellings.episodeId, episodes.id));
  await change.tx
    .update(episodes)
    .set(queuedAt(change, "judge"))
    .where(and(eq(episodes.datasetId, sourceId), eq(episodes.status, "completed"), exists(told), exists(known)));
}

async function moveThreads({ tx, datasetId, version, at }: Change, sourceId: string): Promise<number> {
  await tx.update(passages).set({ datasetId, version, recordedAt: at }).where(eq(passages.datasetId, sourceId));
  await tx.update(schedules).set({ datasetId }).where(eq(schedules.datasetId, sourceId));
  const moved = await tx
    .update(threads)
    .set({ datasetId })
    .where(eq(threads.datasetId, sourceId))
    .returning({ id: threads.id });
  return moved.length;
}

async function moveEpisodes(change: Change, sourceId: string): Promise<number> {
  const { tx, datasetId, version, at } = change;
  const ofSource = eq(episodes.datasetId, sourceId);
  // A step that is under way will look for the old dataset's lock, so it runs again here.
  await tx
    .update(episodes)
    .set({ status: "pending", attempt: null, heldUntil: null, dueAt: at })
    .where(and(ofSource, isNotNull(episodes.attempt)));
  await tx
    .update(episodes)
    .set({ processingCompletedAt: at })
    .where(and(ofSource, isNotNull(episodes.processingCompletedAt)));
  const moved = await tx.update(episodes).set({ datasetId, version }).where(ofSource).returning({ id: episodes.id });
  await wakeNextEpisode(change);
  return moved.length;
}
