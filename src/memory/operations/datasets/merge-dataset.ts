import { and, eq, exists, inArray, isNotNull, sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { MergeDatasetInput, MergedDataset } from "@/contract/history";
import { limits } from "@/contract/limits";
import { truncate } from "@/contract/text";
import { rowsOf } from "@/db/database";
import { instant } from "@/db/instant";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { entities, facts, tellings } from "@/db/schema/facts";
import { notePassages, notes, noteVersions } from "@/db/schema/notes";
import { passages } from "@/db/schema/passages";
import { receipts } from "@/db/schema/receipts";
import { schedules } from "@/db/schema/schedules";
import { threads } from "@/db/schema/threads";
import { webhookDeliveries } from "@/db/schema/webhooks";
import { subquery } from "@/db/subquery";
import { type Change, changeDataset, DatasetGone, lockForErasure } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findDataset, findOrCreateDataset } from "@/memory/core/find-dataset";
import { queuedAt, wakeNextEpisode } from "@/memory/episodes/queue";
import { eraseDataset } from "@/memory/erasure/apply-plan";
import { dropIndex } from "@/memory/index/index-cache";
import { addEntries } from "@/projects/audit/audit-log";
import { moveUsage } from "@/projects/usage/add-usage";
import { moveFacts } from "./move-facts";

const ROWS_PER_VERSION = 1000;

/**
 * Moves all that one dataset holds into another, as when a visitor signs in. Threads keep their ids. The dataset that
 * stays learns it all now, so `asOf` an earlier time answers as it did.
 */
export async function mergeDataset(ctx: Context, input: MergeDatasetInput): Promise<MergedDataset> {
  if (input.dataset === input.into) throw new SodaError("invalid", "Give two different datasets to merge.");
  const [source] = await Promise.all([findDataset(ctx, input.dataset), findDataset(ctx, input.into)]);
  if (!source)
    return { ...input, moved: { threads: 0, episodes: 0, facts: 0, notes: 0 }, lostKeys: [], renamedNotes: [] };
  const target = await findOrCreateDataset(ctx, input.into);

  const merging = changeDataset(
    ctx,
    target.id,
    async (change) => {
      // A second entry, so that searching the audit log for the source's name finds the merge too.
      if (ctx.audit)
        await addEntries(change.tx, [ctx.audit.entry("change", { dataset: source, details: { merged: true } })]);
      return moveAll(ctx, change, source.id);
    },
    source.id,
  );
  const merged = await merging.catch((error) => (error instanceof DatasetGone ? null : Promise.reject(error)));
  // One of the two went meanwhile, as by another merge, so their names are looked up again.
  if (!merged) return mergeDataset({ ...ctx, namedDataset: undefined }, input);
  dropIndex(ctx, source.id);
  return { ...input, ...merged };
}

async function moveAll(
  ctx: Context,
  change: Change,
  sourceId: string,
): Promise<Omit<MergedDataset, "dataset" | "into">> {
  const { tx, datasetId } = change;
  await lockForErasure(tx, sourceId);
  const lostKeys = await releaseTakenKeys(change, sourceId);
  const renamedNotes = await renameTakenNotes(change, sourceId);
  if (ctx.models.language()) await queueForJudge(change, sourceId);
  const moved = {
    threads: await moveThreads(change, sourceId),
    episodes: await moveEpisodes(change, sourceId),
    facts: await moveFacts(change, sourceId),
    notes: await moveNotes(change, sourceId),
  };
  await tx.update(receipts).set({ datasetId }).where(eq(receipts.datasetId, sourceId));
  await tx.update(webhookDeliveries).set({ datasetId }).where(eq(webhookDeliveries.datasetId, sourceId));
  await moveUsage(tx, sourceId, datasetId);
  await spreadVersions(change, sourceId);
  await eraseDataset(tx, sourceId);
  return { moved, lostKeys, renamedNotes };
}

/**
 * Recall's index reads all the rows of one version at once, so the moved rows are spread over several versions.
 * Passages change dataset here too, which saves updating them twice.
 */
async function spreadVersions({ tx, datasetId, version, at, inParts }: Change, sourceId: string): Promise<void> {
  let most = 0;
  for (const table of [passages, facts, noteVersions, notePassages, entities, episodes]) {
    const moved =
      table === passages ? sql`dataset_id = ${sourceId}` : sql`dataset_id = ${datasetId} and version = ${version}`;
    const alsoSet = table === passages ? sql`, dataset_id = ${datasetId}, recorded_at = ${instant(at)}` : sql``;
    let done = 0;
    await inParts(table.id, moved, async (part) => {
      const [spread] = await rowsOf<{ count: number }>(
        tx,
        sql`with spread as (
          update ${table} set version = ${version}::bigint + (${done}::int + numbered.number) / ${ROWS_PER_VERSION}::int ${alsoSet}
          from (select id, row_number() over (order by id) as number from ${table} where ${part}) numbered
          where ${table.id} = numbered.id returning 1
        ) select count(*)::int as count from spread`,
      );
      done += spread?.count ?? 0;
    });
    most = Math.max(most, done);
  }
  const last = version + Math.floor(most / ROWS_PER_VERSION);
  await tx.update(datasets).set({ version: last }).where(eq(datasets.id, datasetId));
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

/** Both notes stay. The one that moves gets the first free key of "key (2)", "key (3)" and so on. */
async function renameTakenNotes({ tx, datasetId }: Change, sourceId: string): Promise<MergedDataset["renamedNotes"]> {
  const all = await tx
    .select({ noteId: notes.id, key: notes.key, datasetId: notes.datasetId })
    .from(notes)
    .where(inArray(notes.datasetId, [datasetId, sourceId]))
    .orderBy(notes.id);
  const staying = new Set(all.filter((note) => note.datasetId === datasetId).map(({ key }) => key));
  const taken = new Set(all.map(({ key }) => key));
  const renamed: MergedDataset["renamedNotes"] = [];
  for (const { noteId, key: old } of all.filter((note) => note.datasetId === sourceId && staying.has(note.key))) {
    let key = old;
    for (let copy = 2; taken.has(key); copy++) key = `${truncate(old, limits.keyChars - 10)} (${copy})`;
    taken.add(key);
    await tx.update(notes).set({ key }).where(eq(notes.id, noteId));
    renamed.push({ noteId, key });
  }
  return renamed;
}

async function moveNotes({ tx, datasetId, version, at, inParts }: Change, sourceId: string): Promise<number> {
  for (const table of [noteVersions, notePassages]) {
    await inParts(table.id, eq(table.datasetId, sourceId), (part) =>
      tx.update(table).set({ datasetId, version }).where(part),
    );
  }
  const moved = await tx
    .update(notes)
    .set({ datasetId, mergedAt: at })
    .where(eq(notes.datasetId, sourceId))
    .returning({ id: notes.id });
  return moved.length;
}

/**
 * Only a model can see some conflicts. So if the target has facts, each moved episode that gave facts is judged again.
 */
async function queueForJudge(change: Change, sourceId: string): Promise<void> {
  const known = subquery.select({ id: facts.id }).from(facts).where(eq(facts.datasetId, change.datasetId));
  const told = subquery.select({ id: tellings.id }).from(tellings).where(eq(tellings.episodeId, episodes.id));
  await change.tx
    .update(episodes)
    .set(queuedAt(change, "judge"))
    .where(and(eq(episodes.datasetId, sourceId), eq(episodes.status, "completed"), exists(told), exists(known)));
}

async function moveThreads({ tx, datasetId, inParts }: Change, sourceId: string): Promise<number> {
  const ofSource = eq(threads.datasetId, sourceId);
  const count = await tx.$count(threads, ofSource);
  await inParts(threads.id, ofSource, (part) => tx.update(threads).set({ datasetId }).where(part));
  await inParts(schedules.threadId, eq(schedules.datasetId, sourceId), (part) =>
    tx.update(schedules).set({ datasetId }).where(part),
  );
  return count;
}

async function moveEpisodes(change: Change, sourceId: string): Promise<number> {
  const { tx, datasetId, version, at } = change;
  const ofSource = eq(episodes.datasetId, sourceId);
  // A step that is under way will look for the old dataset's lock, so it runs again here.
  await tx
    .update(episodes)
    .set({ status: "pending", attempt: null, heldUntil: null, dueAt: at })
    .where(and(ofSource, isNotNull(episodes.attempt)));
  const count = await tx.$count(episodes, ofSource);
  const processingCompletedAt = sql`case when ${isNotNull(episodes.processingCompletedAt)} then ${instant(at)} end`;
  await change.inParts(episodes.id, ofSource, (part) =>
    tx.update(episodes).set({ datasetId, version, processingCompletedAt }).where(part),
  );
  await wakeNextEpisode(change);
  return count;
}
