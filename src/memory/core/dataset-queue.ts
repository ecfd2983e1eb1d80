import pLimit, { type LimitFunction } from "p-limit";
import { isTransaction, type Queryable, type Transaction } from "@/db/database";
import type { Services } from "./context";

/** One write holds the dataset's lock, and the next already waits for it in Postgres. */
const WRITERS_AT_ONCE = 2;
/** A snapshot holds its connection for long, and the pool has only ten. */
const SNAPSHOTS_AT_ONCE = 2;

/**
 * Runs a write when its dataset's turn comes. It waits in this process and not on a connection, so the writers of a
 * dataset that is busy, as during a merge, leave the pool to the other datasets.
 */
export async function inDatasetQueue<T>(services: Services, datasetId: string, write: () => Promise<T>): Promise<T> {
  // A caller inside a transaction must not queue: the writers ahead of it may be waiting for its connection.
  if (isTransaction(services.db)) return write();
  const queues = services.caches.get("writers by dataset", () => new Map<string, Queue>());
  const queue = queues.get(datasetId) ?? { limit: pLimit(services.isEmbedded ? 1 : WRITERS_AT_ONCE), size: 0 };
  queues.set(datasetId, queue);
  queue.size++;
  try {
    return await queue.limit(write);
  } finally {
    if (--queue.size === 0) queues.delete(datasetId);
  }
}

interface Queue {
  limit: LimitFunction;
  size: number;
}

/** A read-only transaction that sees the database as it was at one moment. Only a few run at once. */
export function inSnapshot<T>({ db, caches, confine }: Services, read: (tx: Transaction) => Promise<T>): Promise<T> {
  const limit = caches.get("snapshots", () => pLimit(SNAPSHOTS_AT_ONCE));
  function readOnly(tx: Transaction): Promise<T> {
    confine?.([]);
    return read(tx);
  }
  return limit(() => db.transaction(readOnly, { isolationLevel: "repeatable read", accessMode: "read only" }));
}

/**
 * The same for a read of one dataset that needs no cursor. On the embedded database a transaction would block every
 * write, so only this dataset's writers are made to wait. That is enough, as no other process has that database.
 */
export function readSnapshot<T>(
  services: Services,
  datasetId: string,
  read: (db: Queryable) => Promise<T>,
): Promise<T> {
  return services.isEmbedded
    ? inDatasetQueue(services, datasetId, () => read(services.db))
    : inSnapshot(services, read);
}
