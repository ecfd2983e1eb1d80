import { and, count, eq, isNotNull, isNull, lt, notLike, type SQL, sql } from "drizzle-orm";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { forgottenThreads, receipts } from "@/db/schema/receipts";
import { messages, threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import { BEFORE_THREAD, digestOf, historyPlace } from "./receipts";

/** A key that `soda import` made from a thread's first words. No app sends a history under it. */
const MADE_FROM_WORDS = `import-${"_".repeat(22)}%`;

/** An app that trims its history may send one of the same length at every turn, so only so many count as retries. */
const MAX_RETRIES = 3;

/** Names a thread in a dataset that is made again under the same name. */
export function forgottenDigest(dataset: string, place: string): string {
  return digestOf("forgotten", dataset, place);
}

/** The condition for one thread's row. */
export function isForgottenThread(datasetId: string, digest: string): SQL | undefined {
  const project = sql`(select ${datasets.projectId} from ${datasets} where ${datasets.id} = ${datasetId})`;
  return and(eq(forgottenThreads.projectId, project), eq(forgottenThreads.digest, digest));
}

/** Counts one more history of just the forgotten length, and says whether it is still taken for a retry. */
export async function countRetry({ tx, datasetId }: Change, digest: string): Promise<boolean> {
  const counted = await tx
    .update(forgottenThreads)
    .set({ retries: sql`${forgottenThreads.retries} + 1` })
    .where(and(isForgottenThread(datasetId, digest), lt(forgottenThreads.retries, MAX_RETRIES)))
    .returning({ id: forgottenThreads.id });
  return counted.length > 0;
}

/** Call it just before deleting a dataset. Where a count is unsure it is too high, which keeps all that is old out. */
export async function keepForgottenThreads({ tx, datasetId }: Change): Promise<void> {
  const [dataset] = await tx.select().from(datasets).where(eq(datasets.id, datasetId));
  if (!dataset) return;
  const isLiveQuestion = and(eq(messages.isHuman, true), isNull(messages.retiredAt), isNull(messages.leftAt));
  // A sequence number with no row is a message that was deleted or has expired, and the app may still have it.
  const questions = sql`count(*) filter (where ${isLiveQuestion}) + ${threads.lastSequence} - count(${messages.id})`;
  const keyed = await tx
    .select({ id: threads.id, key: threads.key, questions: questions.mapWith(Number) })
    .from(threads)
    .leftJoin(messages, eq(messages.threadId, threads.id))
    .where(and(eq(threads.datasetId, datasetId), isNotNull(threads.key), notLike(threads.key, MADE_FROM_WORDS)))
    .groupBy(threads.id);
  const deleted = await tx
    .select({ place: sql<string>`${receipts.place}`, questions: count() })
    .from(receipts)
    .where(and(eq(receipts.datasetId, datasetId), eq(receipts.sequence, BEFORE_THREAD), isNotNull(receipts.place)))
    .groupBy(receipts.place);
  const counts = [...keyed.map((thread) => ({ ...thread, place: historyPlace(thread) })), ...deleted]
    .filter(({ questions }) => questions > 0)
    .map(({ place, questions }) => ({ digest: forgottenDigest(dataset.name, place), questions }));
  const { projectId } = dataset;
  const digests = counts.map(({ digest }) => digest);
  // The app's history may also still hold what was forgotten the last time.
  const earlier = await tx
    .delete(forgottenThreads)
    .where(and(eq(forgottenThreads.projectId, projectId), isAnyOf(forgottenThreads.digest, digests)))
    .returning();
  const totals = new Map<string, number>();
  for (const { digest, questions } of [...counts, ...earlier])
    totals.set(digest, (totals.get(digest) ?? 0) + questions);
  const rows = [...totals].map(([digest, questions]) => ({ id: newId(), projectId, digest, questions }));
  await insertMany(tx, forgottenThreads, rows);
}
