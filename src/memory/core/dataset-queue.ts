import pLimit, { type LimitFunction } from "p-limit";
import { isTransaction, type Queryable } from "@/db/database";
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

/**
 * A long read of one dataset as it was at one moment. A transaction would take the embedded database's only connection,
 * so there the dataset's own writers wait instead. No other process has that database.
 */
export function readSnapshot<T>(
  services: Services,
  datasetId: string,
  read: (db: Queryable) => Promise<T>,
): Promise<T> {
  const { db, caches, isEmbedded } = services;
  if (isEmbedded) return inDatasetQueue(services, datasetId, () => read(db));
  const limit = caches.get("snapshots", () => pLimit(SNAPSHOTS_AT_ONCE));
  return limit(() => db.transaction(read, { isolationLevel: "repeatable read", accessMode: "read only" }));
}
