import { createHash } from "node:crypto";
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { NewFact } from "@/contract/fact-writes";
import { messageGist } from "@/contract/messages/gist";
import type { MessageBody } from "@/contract/messages/pieces";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { receipts } from "@/db/schema/receipts";
import { messages, threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";

/**
 * A receipt records that a message was deleted, or a fact imported, so that sending it again does not bring it back.
 *
 * It is found by one of two hashes. `digest` depends on the words, so its holder could test a guess at them. `place`
 * depends only on an id or a time, and is all that an archive holds. A restored receipt therefore has its place as its
 * digest, and matches whatever is sent at that place.
 */
export interface ReceiptNames {
  digest: string;
  place: string | null;
}

export type Receipt = Pick<typeof receipts.$inferSelect, "id" | "digest" | "sequence">;

/**
 * Receipts name a thread by its key if it has one, since a key can be reused after a deletion and survives a restore.
 */
type NamedThread = { id: string; key: string | null };

/** The `sequence` of a message whose whole thread was deleted. It comes before all that a new thread holds. */
export const BEFORE_THREAD = 0;

const DIGEST_BYTES = 12;

export function digestOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest().toString("base64url", 0, DIGEST_BYTES);
}

/** Equal for two copies of one message. */
export function contentHashOf(body: MessageBody): string {
  return createHash("sha256")
    .update(JSON.stringify(messageGist(body)))
    .digest("base64url");
}

/** The form of the ids that `soda import` makes from a message's words. */
const MADE_FROM_WORDS = /^[\w-]{22}$/;

/** For a message that has an id. If the id was made from the message's words, the place uses its time instead. */
export function namesById(
  thread: NamedThread,
  { id, contentHash, createdAt }: { id: string; contentHash: string; createdAt?: Date | string | null },
): ReceiptNames {
  const key = thread.key ?? thread.id;
  if (!MADE_FROM_WORDS.test(id))
    return { digest: digestOf("id", key, id, contentHash), place: digestOf("id", key, id) };
  return { digest: digestOf("id", key, id), place: createdAt ? digestOf("time", key, new Date(createdAt)) : null };
}

export function historyPlace({ id, key }: NamedThread): string {
  return digestOf("history", key ?? id);
}

/** For a message in an app's history, which has no id and is recognised by its words. */
export function namesInHistory(thread: NamedThread, contentHash: string): ReceiptNames {
  return { digest: digestOf("likeness", thread.key ?? thread.id, contentHash), place: historyPlace(thread) };
}

export function namesOfFact(fact: NewFact): ReceiptNames {
  return { digest: digestOf("fact", fact), place: fact.saidAt ? digestOf("fact", fact.saidAt) : null };
}

export function digestsOf(names: ReceiptNames[]): string[] {
  return [...new Set(names.flatMap(({ digest, place }) => (place ? [digest, place] : [digest])))];
}

/** Whether `findReceipts` would find any. */
export function hasDigest(datasetId: SQL, digests: SQL): SQL {
  return sql`exists (select from ${receipts}
    where ${receipts.datasetId} = ${datasetId} and ${receipts.digest} = any(${digests}))`;
}

export function selectReceipts({ tx, datasetId }: Change, names: ReceiptNames[]) {
  return tx
    .select({ id: receipts.id, digest: receipts.digest, sequence: receipts.sequence })
    .from(receipts)
    .where(and(eq(receipts.datasetId, datasetId), isAnyOf(receipts.digest, digestsOf(names))));
}

export async function findReceipts(change: Change, names: ReceiptNames[]): Promise<Receipt[]> {
  return names.length === 0 ? [] : selectReceipts(change, names).orderBy(receipts.sequence);
}

/** Gives a function that finds a receipt among these by either of its names. */
export function receiptFinder(found: Receipt[]): (names: ReceiptNames | null) => Receipt | undefined {
  const byDigest = new Map<string | null, Receipt>(found.map((receipt) => [receipt.digest, receipt]));
  return (names) => (names ? (byDigest.get(names.digest) ?? byDigest.get(names.place)) : undefined);
}

export function storeReceipts(change: Change, kept: (ReceiptNames & { sequence?: number })[]): Promise<void> {
  const rows = kept.map((receipt) => ({ id: newId(), datasetId: change.datasetId, sequence: null, ...receipt }));
  return insertMany(change.tx, receipts, rows);
}

/** Call it just before deleting the rows of these messages, since an app or a file may still have them. */
export async function keepReceipts(change: Change, which: SQL | undefined, { threadGoes = false } = {}): Promise<void> {
  const { role, sequence, clientId, body, createdAt } = messages;
  const rows = await change.tx
    .select({ thread: { id: threads.id, key: threads.key }, role, sequence, clientId, body, createdAt })
    .from(messages)
    .innerJoin(threads, eq(threads.id, messages.threadId))
    .where(which);
  // Nothing can be sent again to a deleted thread that had no key.
  const reachable = rows.filter(({ thread }) => !threadGoes || thread.key !== null);
  if (threadGoes) {
    const places = new Set(reachable.map(({ thread }) => historyPlace(thread)));
    const earlier = and(eq(receipts.datasetId, change.datasetId), isAnyOf(receipts.place, places));
    await change.tx.update(receipts).set({ sequence: BEFORE_THREAD }).where(earlier);
  }
  const kept = reachable.flatMap(({ thread, role, sequence, clientId: id, body, createdAt }) => {
    const contentHash = contentHashOf(body);
    const inHistory = { ...namesInHistory(thread, contentHash), sequence: threadGoes ? BEFORE_THREAD : sequence };
    const byId = id === null ? [] : [{ ...namesById(thread, { id, contentHash, createdAt }), sequence }];
    return role === "system" ? byId : [...byId, inHistory];
  });
  await storeReceipts(change, kept);
}
