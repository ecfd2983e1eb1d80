import type { Services } from "@/memory/core/context";
import type { DatasetState } from "@/projects/access";
import { catchUp } from "./catch-up";
import { DatasetIndex } from "./dataset-index";
import { KeptIndexes } from "./kept-indexes";

const DEFAULT_CACHE_MB = 100;

interface Entry {
  index: DatasetIndex;
  /** The catch-up under way, which concurrent requests share. */
  loading: Promise<void> | null;
}

function cacheOf({ caches, recallCacheMb = DEFAULT_CACHE_MB }: Services): KeptIndexes<Entry> {
  return caches.get("recall indexes", () => new KeptIndexes<Entry>(recallCacheMb));
}

/** Frees a dataset's index now. Correctness never needs it: a forgotten dataset's id is not used again. */
export function dropIndex(services: Services, datasetId: string): void {
  cacheOf(services).delete(datasetId);
}

function keep(services: Services, datasetId: string, entry: Entry): Entry {
  cacheOf(services).set(datasetId, entry, entry.index.bytes);
  return entry;
}

async function load(services: Services, dataset: DatasetState, entry: Entry): Promise<void> {
  try {
    const state = await catchUp(services.db, dataset, entry.index);
    if (state === "outdated") entry.index = new DatasetIndex(entry.index.space);
    else if (state === "gone") {
      entry.index = Object.assign(new DatasetIndex(entry.index.space), { version: Infinity, consistent: true });
      dropIndex(services, dataset.id);
    } else if (entry.index.mostlyHoles) dropIndex(services, dataset.id);
    else if (cacheOf(services).get(dataset.id) === entry) keep(services, dataset.id, entry);
  } catch (error) {
    // A page may be half applied.
    if (!entry.index.consistent) dropIndex(services, dataset.id);
    throw error;
  } finally {
    entry.loading = null;
  }
}

/** Calls `read` with the dataset's index, at its version or a later one. The index stands still only until it returns. */
export async function readIndex<T>(
  services: Services,
  dataset: DatasetState,
  read: (index: DatasetIndex) => T,
): Promise<T> {
  const space = services.models.embedder?.name ?? null;
  const known = cacheOf(services).get(dataset.id);
  const entry =
    known?.index.space === space
      ? known
      : keep(services, dataset.id, { index: new DatasetIndex(space), loading: null });
  while (!entry.index.consistent || entry.index.version < dataset.version) {
    entry.loading ??= load(services, dataset, entry);
    await entry.loading;
  }
  return read(entry.index);
}
