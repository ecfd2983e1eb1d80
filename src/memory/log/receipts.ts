import { createHash } from "node:crypto";
import { and, eq, isNotNull, type SQL } from "drizzle-orm";
import type { NewFact } from "@/contract/fact-writes";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { receipts } from "@/db/schema/receipts";
import { messages, threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import { contentHashOf } from "./content-hash";

interface Receipt {
  digest: string;
  sequence: number | null;
}

const DIGEST_BYTES = 12;

function digestOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest().toString("base64url", 0, DIGEST_BYTES);
}

/** An import knows a message by its thread's key and its own id. */
export function idDigest(key: string, clientId: string): string {
  return digestOf("id", key, clientId);
}

/** A history knows a message by its words. The key comes first, since a restore may change the thread's id. */
export function contentDigest(thread: { id: string; key: string | null }, contentHash: string): string {
  return digestOf("likeness", thread.key ?? thread.id, contentHash);
}

export function factDigest(fact: NewFact): string {
  return digestOf("fact", fact);
}

export function findReceipts({ tx, datasetId }: Change, digests: string[]): Promise<Receipt[]> {
  return tx
    .select({ digest: receipts.digest, sequence: receipts.sequence })
    .from(receipts)
    .where(and(eq(receipts.datasetId, datasetId), isAnyOf(receipts.digest, digests)))
    .orderBy(receipts.sequence);
}

export function keepReceipts({ tx, datasetId }: Change, kept: Receipt[]): Promise<void> {
  const rows = kept.map((receipt) => ({ id: newId(), datasetId, ...receipt }));
  return insertMany(tx, receipts, rows);
}

/** Call it before deleting or retiring messages that an import could hold. */
export async function keepOutOfImports(change: Change, which: SQL): Promise<void> {
  const rows = await change.tx
    .select({ key: threads.key, clientId: messages.clientId })
    .from(messages)
    .innerJoin(threads, eq(threads.id, messages.threadId))
    .where(and(which, isNotNull(threads.key), isNotNull(messages.clientId)));
  const kept = rows.flatMap(({ key, clientId }) =>
    key && clientId ? [{ digest: idDigest(key, clientId), sequence: null }] : [],
  );
  await keepReceipts(change, kept);
}

/** Call it before deleting messages of a thread that goes on, since its app may still have them. */
export async function keepOutOfHistories(change: Change, which: SQL): Promise<void> {
  const rows = await change.tx
    .select({ thread: { id: threads.id, key: threads.key }, sequence: messages.sequence, body: messages.body })
    .from(messages)
    .innerJoin(threads, eq(threads.id, messages.threadId))
    .where(which);
  const kept = rows.map(({ thread, sequence, body }) => ({
    digest: contentDigest(thread, contentHashOf(body)),
    sequence,
  }));
  await keepReceipts(change, kept);
}
