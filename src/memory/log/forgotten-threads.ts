import { and, eq, isNotNull, notLike, or, type SQL, sql } from "drizzle-orm";
import { chunksOf } from "@/contract/chunks";
import { groupBy } from "@/contract/group-by";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf, ROWS_PER_PART } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { forgottenThreads, receipts } from "@/db/schema/receipts";
import { messages, threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import { liveUntil } from "./live-messages";
import { BEFORE_THREAD, contentHashOf, digestOf, historyPlace, namesInHistory } from "./receipts";

/** A key that `soda import` made from a thread's first words. No app sends a history under it. */
const MADE_FROM_WORDS = `import-${"_".repeat(22)}%`;

/** One in this many of all possible texts passes for one of a forgotten thread's messages. */
const PASSING_ODDS = 256;

/** Each list of marks lets more new texts pass for old, so a thread that is forgotten often keeps only the last few. */
const MARK_LISTS = 3;

/** Names a thread in a dataset that is made again under the same name. */
export function forgottenDigest(dataset: string, place: string): string {
  return digestOf("forgotten", dataset, place);
}

/** The condition for one thread's row. */
export function isForgottenThread(datasetId: string, digest: string): SQL | undefined {
  const project = sql`(select ${datasets.projectId} from ${datasets} where ${datasets.id} = ${datasetId})`;
  return and(eq(forgottenThreads.projectId, project), eq(forgottenThreads.digest, digest));
}

function markOf(digest: string, listLength: number): number {
  return Buffer.from(digest, "base64url").readUInt32BE() % (PASSING_ODDS * listLength);
}

/**
 * Cuts messages' digests down, as a Bloom filter does, until they tell most new messages from the old ones and yet
 * confirm no guess at the words. Three messages become three numbers below 768.
 */
function marksOf(digests: string[]): number[] {
  return digests.map((digest) => markOf(digest, digests.length)).sort((a, b) => a - b);
}

/** Gives a test of whether a message's digest in a history may be a forgotten one's. */
export function markFinder(lists: number[][]): (digest: string) => boolean {
  const sets = lists.map((marks) => ({ marks: new Set(marks), length: marks.length }));
  return (digest) => sets.some(({ marks, length }) => marks.has(markOf(digest, length)));
}

interface Said {
  place: string | null;
  digest: string;
  /** Whether the app's history probably holds it. */
  isCounted: boolean;
}

/** The human messages of the dataset's keyed threads, on every branch. */
async function storedQuestions({ tx, datasetId }: Change): Promise<Said[]> {
  const { id, body, retiredAt, leftAt } = messages;
  const all = await tx
    .select({ id })
    .from(messages)
    .innerJoin(threads, eq(threads.id, messages.threadId))
    .where(and(keyedThreads(datasetId), eq(messages.isHuman, true)));
  const said: Said[] = [];
  // In parts, since a message may hold a photo.
  for (const part of chunksOf(all, ROWS_PER_PART)) {
    const ids = part.map((row) => row.id);
    const rows = await tx
      .select({ thread: { id: threads.id, key: threads.key }, body, retiredAt, leftAt })
      .from(messages)
      .innerJoin(threads, eq(threads.id, messages.threadId))
      .where(isAnyOf(id, ids));
    for (const row of rows)
      said.push({ ...namesInHistory(row.thread, contentHashOf(row.body)), isCounted: liveUntil(row) === Infinity });
  }
  return said;
}

/** The messages that were deleted or have expired, which the app may still have. A receipt does not say who spoke. */
async function deletedMessages({ tx, datasetId }: Change): Promise<Said[]> {
  const keyed = await tx.select({ id: threads.id, key: threads.key }).from(threads).where(keyedThreads(datasetId));
  const isInHistory = or(eq(receipts.sequence, BEFORE_THREAD), isAnyOf(receipts.place, keyed.map(historyPlace)));
  const rows = await tx
    .select({ place: receipts.place, digest: receipts.digest })
    .from(receipts)
    .where(and(eq(receipts.datasetId, datasetId), isNotNull(receipts.place), isInHistory));
  return rows.map((row) => ({ ...row, isCounted: true }));
}

function keyedThreads(datasetId: string): SQL | undefined {
  return and(eq(threads.datasetId, datasetId), isNotNull(threads.key), notLike(threads.key, MADE_FROM_WORDS));
}

/** Call it just before deleting a dataset. Where a count is unsure it is too high, which keeps all that is old out. */
export async function keepForgottenThreads(change: Change): Promise<void> {
  const [dataset] = await change.tx.select().from(datasets).where(eq(datasets.id, change.datasetId));
  if (!dataset) return;
  const byPlace = groupBy(
    [...(await storedQuestions(change)), ...(await deletedMessages(change))],
    ({ place }) => place,
  );
  for (const part of chunksOf([...byPlace], ROWS_PER_PART)) {
    const byThread = new Map(part.map(([place, said]) => [forgottenDigest(dataset.name, place ?? ""), said]));
    await markThreads(change, dataset.projectId, byThread);
  }
}

async function markThreads({ tx }: Change, projectId: string, byThread: Map<string, Said[]>): Promise<void> {
  // The app's history may also still hold what was forgotten the last time.
  const replaced = await tx
    .delete(forgottenThreads)
    .where(and(eq(forgottenThreads.projectId, projectId), isAnyOf(forgottenThreads.digest, byThread.keys())))
    .returning();
  const earlier = new Map(replaced.map((row) => [row.digest, row]));
  const rows = [...byThread].map(([digest, said]) => {
    const { questions = 0, marks = [] } = earlier.get(digest) ?? {};
    return {
      id: newId(),
      projectId,
      digest,
      questions: questions + said.filter(({ isCounted }) => isCounted).length,
      marks: [...marks, marksOf(said.map((message) => message.digest))].slice(-MARK_LISTS),
    };
  });
  await insertMany(tx, forgottenThreads, rows);
}
