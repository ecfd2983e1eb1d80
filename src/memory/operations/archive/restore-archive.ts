import { and, eq, isNull } from "drizzle-orm";
import type { RestoreInput, RestoreState } from "@/contract/archive";
import { isSodaError, SodaError } from "@/contract/errors";
import type { Transaction } from "@/db/database";
import { errorCode } from "@/db/outage";
import { entities, facts } from "@/db/schema/facts";
import { notes } from "@/db/schema/notes";
import { receipts } from "@/db/schema/receipts";
import { restorePieces, restores } from "@/db/schema/restores";
import { threads } from "@/db/schema/threads";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findDataset, findOrCreateDataset } from "@/memory/core/find-dataset";
import { readHeader, refusal } from "./read-archive";
import { freshNames, type Rename, storeArchive } from "./store-archive";

type Restore = typeof restores.$inferSelect;

const UNIQUE_VIOLATION = "23505";

function notUnderWay(): SodaError {
  return new SodaError(
    "conflict",
    "This archive is not being restored into this dataset. Send it again from offset 0.",
  );
}

async function refuseUnlessEmpty({ tx, datasetId }: Change): Promise<void> {
  const isFact = and(eq(facts.datasetId, datasetId), isNull(facts.deletedAt));
  let held = await tx.$count(facts, isFact);
  for (const table of [threads, notes]) held += await tx.$count(table, eq(table.datasetId, datasetId));
  if (held === 0) return;
  const cure = "Forget it first, or restore under another name and then merge the two.";
  throw new SodaError("conflict", `The dataset is not empty. ${cure}`);
}

async function currentRestore({ tx, datasetId }: Change, archiveId: string | undefined): Promise<Restore | undefined> {
  const [restore] = await tx.select().from(restores).where(eq(restores.datasetId, datasetId));
  return restore?.archiveId === archiveId?.toLowerCase() ? restore : undefined;
}

async function begin(change: Change, archiveId: string): Promise<Restore> {
  const { tx, datasetId, at } = change;
  await refuseUnlessEmpty(change);
  await tx.delete(restores).where(eq(restores.datasetId, datasetId));
  const restore = { datasetId, archiveId, received: 0, changedAt: at, restoredAt: null };
  await tx.insert(restores).values(restore);
  return restore;
}

/**
 * Stores the part of a piece that has not arrived before. So a client may resend a piece, or cut the text differently
 * on a retry.
 */
async function receive(change: Change, { offset, text }: RestoreInput, archiveId?: string): Promise<Restore> {
  const known = await currentRestore(change, archiveId);
  const restore = known ?? (offset === 0 && archiveId ? await begin(change, archiveId) : null);
  if (!restore) throw notUnderWay();
  if (restore.restoredAt) return restore;
  const { datasetId, received } = restore;
  if (offset > received) throw new SodaError("conflict", `A piece is missing. Go on from offset ${received}.`);
  const fresh = text.slice(received - offset);
  if (fresh === "") return restore;
  const progress = { received: received + fresh.length, changedAt: change.at };
  await change.tx.insert(restorePieces).values({ datasetId, start: received, text: fresh });
  await change.tx.update(restores).set(progress).where(eq(restores.datasetId, datasetId));
  return { ...restore, ...progress };
}

async function* receivedText(db: Transaction, datasetId: string): AsyncGenerator<string> {
  for (let start = 0; ; ) {
    const [piece] = await db
      .select({ text: restorePieces.text })
      .from(restorePieces)
      .where(and(eq(restorePieces.datasetId, datasetId), eq(restorePieces.start, start)));
    if (!piece) return;
    start += piece.text.length;
    yield piece.text;
  }
}

/** Null if another request finished it first. */
function finish(ctx: Context, restore: Restore, rename: Rename): Promise<Record<string, number> | null> {
  return changeDataset(ctx, restore.datasetId, async (change) => {
    const { tx, datasetId } = change;
    const current = await currentRestore(change, restore.archiveId);
    if (!current) throw notUnderWay();
    if (current.restoredAt) return null;
    await refuseUnlessEmpty(change);
    // An empty dataset may still hold tombstones and receipts, and the archive may hold rows with the same ids.
    for (const table of [facts, entities, receipts]) await tx.delete(table).where(eq(table.datasetId, datasetId));
    const header = readHeader((await receivedText(tx, datasetId).next()).value ?? "");
    const counts = await storeArchive(change, { header, text: receivedText(tx, datasetId), rename });
    await tx.delete(restorePieces).where(eq(restorePieces.datasetId, datasetId));
    await tx.update(restores).set({ restoredAt: change.at }).where(eq(restores.datasetId, datasetId));
    return counts;
  });
}

/**
 * Apps keep thread ids, so a restore first tries to keep every id. If one is taken, as when the original dataset is
 * still on this server, it gives every row a new one.
 */
async function finishWithFreeIds(ctx: Context, restore: Restore): Promise<Pick<RestoreState, "keptIds" | "records">> {
  for (const keptIds of [true, false]) {
    try {
      return { keptIds, records: await finish(ctx, restore, keptIds ? (id) => id : freshNames()) };
    } catch (error) {
      if (errorCode(error) !== UNIQUE_VIOLATION) throw error;
    }
  }
  throw refusal("The archive holds one row twice.");
}

/** Takes an archive's next piece. After the last it restores all of it in one transaction, or none. */
export async function restoreArchive(ctx: Context, input: RestoreInput): Promise<RestoreState> {
  const known = await findDataset(ctx, input.dataset);
  const archiveId = input.offset === 0 ? readHeader(input.text).archiveId : input.archiveId;
  const dataset = known ?? (input.offset === 0 ? await findOrCreateDataset(ctx, input.dataset) : null);
  if (!dataset) throw notUnderWay();
  const restore = await changeDataset(ctx, dataset.id, (change) => receive(change, input, archiveId));
  const state = { ...restore, dataset: input.dataset, keptIds: null, records: null };
  if (restore.restoredAt) return { ...state, status: "already_restored" };
  if (!input.last) return { ...state, status: "receiving" };

  try {
    const { keptIds, records } = await finishWithFreeIds(ctx, restore);
    return records ? { ...state, status: "restored", keptIds, records } : { ...state, status: "already_restored" };
  } catch (error) {
    // Drop the damaged text. An undamaged copy has the same archive id, and would otherwise be treated as already
    // received.
    if (isSodaError(error)) await discard(ctx, restore);
    throw error;
  }
}

async function discard({ db }: Context, { datasetId, archiveId }: Restore): Promise<void> {
  const isIt = and(eq(restores.datasetId, datasetId), eq(restores.archiveId, archiveId), isNull(restores.restoredAt));
  await db.delete(restores).where(isIt);
}
