import { sql } from "drizzle-orm";
import type { Logger } from "pino";
import type { Database, Transaction } from "@/db/database";
import { describeError } from "@/db/describe-error";
import { insertMany, isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { sharedReads } from "@/db/schema/notes";
import { recalls } from "@/db/schema/recalls";
import { writeBehind } from "@/db/write-behind";
import type { RecallEntry, RecallLog } from "@/memory/core/recall-entry";
import { addRecallTimes } from "@/projects/usage/recall-times";

const FLUSH_AFTER_MS = 1000;
/** While the database is slow, later recalls go unlogged rather than fill the memory. */
const MOST_UNWRITTEN = 10_000;

/**
 * Writes entries under a shared lock on their datasets. A deletion either waits and then erases from these rows, or has
 * finished, and shows in `erasedVersion`.
 */
async function store(tx: Transaction, entries: RecallEntry[]): Promise<void> {
  const datasetIds = new Set(entries.flatMap(({ dataset, sharedIds = [] }) => sharedIds.concat(dataset?.id ?? [])));
  const named = isAnyOf(datasets.id, datasetIds);
  // Lock first and read afterwards, because a statement that waited for the lock may return the row as it was before
  // the wait. Locking in order of id keeps two instances from deadlocking with erasures.
  await tx.select({ id: datasets.id }).from(datasets).where(named).orderBy(datasets.id).for("key share");
  const found = await tx.select({ id: datasets.id, erasedVersion: datasets.erasedVersion }).from(datasets).where(named);
  const erasedVersions = new Map(found.map(({ id, erasedVersion }) => [id, erasedVersion]));
  const rows = entries.flatMap(({ dataset, projectId: _, sharedIds: _shared, at, ...entry }) => {
    const erasedVersion = dataset && erasedVersions.get(dataset.id);
    if (!dataset || erasedVersion == null) return [];
    const query = erasedVersion > dataset.version ? null : entry.query;
    return [{ ...entry, datasetId: dataset.id, query, createdAt: at }];
  });
  const ids = rows.map(({ id }) => id);
  await tx.delete(recalls).where(isAnyOf(recalls.id, ids));
  await insertMany(tx, recalls, rows);

  const readAt = new Map(entries.flatMap(({ sharedIds = [], at }) => sharedIds.map((id) => [id, at] as const)));
  // In order, so that two instances cannot each wait for the other.
  const reads = [...readAt].filter(([id]) => erasedVersions.has(id)).sort(([a], [b]) => (a < b ? -1 : 1));
  if (reads.length === 0) return;
  await tx
    .insert(sharedReads)
    .values(reads.map(([datasetId, at]) => ({ datasetId, readAt: at })))
    .onConflictDoUpdate({ target: sharedReads.datasetId, set: { readAt: sql`excluded.read_at` } });
}

/** A forgotten dataset's recalls are dropped, and only their times are kept. */
export function createRecallLog({ db, log }: { db: Database; log: Logger }): RecallLog {
  const { add, flush } = writeBehind<RecallEntry>({
    afterMs: FLUSH_AFTER_MS,
    most: MOST_UNWRITTEN,
    join: (_, later) => later,
    write: (entries) =>
      db.transaction(async (tx) => {
        await store(tx, entries);
        await addRecallTimes(tx, entries);
      }),
    onRefused: ({ length }, error) =>
      log.error({ recalls: length, error: describeError(error) }, "Recalls could not be logged."),
  });
  return { record: (entry) => add(entry.id, entry), flush };
}
