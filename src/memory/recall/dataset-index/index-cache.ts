import { LRUCache } from "lru-cache";
import { MINUTE_MS } from "@/contract/time";
import type { Database } from "@/db/database";
import type { DatasetState } from "@/projects/access";
import type { Services } from "../../context";
import { catchUp } from "./catch-up";
import { DatasetIndex } from "./dataset-index";

const MAX_BYTES = 1024 ** 3;
/** An index that is larger by itself counts as this much, so that it is kept and leaves room for small ones. */
const MAX_COUNTED_BYTES = MAX_BYTES * 0.75;
const IDLE_MS = 30 * MINUTE_MS;

interface Entry {
  index: DatasetIndex;
  /** The catch-up under way, which concurrent requests share. */
  loading: Promise<void> | null;
}

// Next.js evaluates this module once per bundle, and all copies must share one cache.
const shared = globalThis as { sodaIndexes?: WeakMap<Database, LRUCache<string, Entry>> };

function cacheOf(db: Database): LRUCache<string, Entry> {
  shared.sodaIndexes ??= new WeakMap();
  const cache =
    shared.sodaIndexes.get(db) ??
    new LRUCache<string, Entry>({ maxSize: MAX_BYTES, ttl: IDLE_MS, ttlAutopurge: true, updateAgeOnGet: true });
  shared.sodaIndexes.set(db, cache);
  return cache;
}

/** Frees a dataset's index now. Correctness never needs it: a forgotten dataset's id is not used again. */
export function dropIndex(db: Database, datasetId: string): void {
  cacheOf(db).delete(datasetId);
}

function keep(db: Database, datasetId: string, entry: Entry): Entry {
  // The cache takes a new size only with a new value.
  dropIndex(db, datasetId);
  cacheOf(db).set(datasetId, entry, { size: Math.min(entry.index.bytes, MAX_COUNTED_BYTES) });
  return entry;
}

async function load(db: Database, dataset: DatasetState, entry: Entry): Promise<void> {
  try {
    const state = await catchUp(db, dataset, entry.index);
    if (state === "outdated") entry.index = new DatasetIndex(entry.index.space);
    else if (state === "gone") {
      entry.index = Object.assign(new DatasetIndex(entry.index.space), { version: Infinity, consistent: true });
      dropIndex(db, dataset.id);
    } else if (entry.index.mostlyHoles) dropIndex(db, dataset.id);
    else if (cacheOf(db).peek(dataset.id) === entry) keep(db, dataset.id, entry);
  } catch (error) {
    // A page may be half applied.
    if (!entry.index.consistent) dropIndex(db, dataset.id);
    throw error;
  } finally {
    entry.loading = null;
  }
}

/** Calls `read` with the dataset's index, at its version or a later one. The index stands still only until it returns. */
export async function readIndex<T>(
  { db, models }: Services,
  dataset: DatasetState,
  read: (index: DatasetIndex) => T,
): Promise<T> {
  const space = models.embedder?.name ?? null;
  const known = cacheOf(db).get(dataset.id);
  const entry =
    known?.index.space === space ? known : keep(db, dataset.id, { index: new DatasetIndex(space), loading: null });
  while (!entry.index.consistent || entry.index.version < dataset.version) {
    entry.loading ??= load(db, dataset, entry);
    await entry.loading;
  }
  return read(entry.index);
}
