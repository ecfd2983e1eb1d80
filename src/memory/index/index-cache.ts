import { setImmediate as nextTurn } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { MINUTE_MS } from "@/contract/time";
import { describeError } from "@/db/describe-error";
import type { Services } from "@/memory/core/context";
import type { DatasetState } from "@/projects/access";
import { catchUp } from "./catch-up";
import { DatasetIndex } from "./dataset-index";
import { KeptIndexes } from "./kept-indexes";

const DEFAULT_CACHE_MB = 256;
/** A background load starts after this, so that the answer which caused it is on its way first. */
const BACKGROUND_DELAY_MS = 25;

class Entry {
  /** The catch-up under way, which concurrent requests share. */
  loading: Promise<void> | null = null;
  /** Whether it has only changes left to read. */
  isLoaded = false;
  /** Whether a request has waited for it, so that it must load however large it is. */
  isAwaited = false;

  constructor(public index: DatasetIndex) {}

  get bytes(): number {
    return this.index.bytes;
  }
}

class IndexCache {
  readonly kept: KeptIndexes<Entry>;
  /** Datasets whose index outgrew the limit, so that it is not read again at every recall. */
  readonly tooLarge = new LRUCache<string, true>({ max: 1000, ttl: 60 * MINUTE_MS });
  /** The one background load that is waiting or under way. */
  background: NodeJS.Timeout | undefined;

  constructor(megabytes: number) {
    this.kept = new KeptIndexes(Math.ceil(megabytes * 2 ** 20));
  }

  clear(): void {
    clearTimeout(this.background);
    this.background = undefined;
    this.kept.clear();
  }
}

function cacheOf({ caches, recallCacheMb = DEFAULT_CACHE_MB }: Services): IndexCache {
  return caches.get("recall indexes", () => new IndexCache(recallCacheMb));
}

/** The embedder whose vectors an index holds. */
export function spaceOf({ models }: Services): string | null {
  return models.embedder?.name ?? null;
}

function entryOf(services: Services, datasetId: string, options?: { needsWhole: boolean }): Entry | undefined {
  const entry = cacheOf(services).kept.get(datasetId, options);
  return entry?.index.space === spaceOf(services) ? entry : undefined;
}

/** An index that passes the limit does not count, or recalls that can do without it would keep it in memory. */
export function isLoaded(services: Services, datasetId: string): boolean {
  const entry = entryOf(services, datasetId);
  return entry?.isLoaded === true && entry.bytes <= cacheOf(services).kept.maxBytes;
}

/** Whether reading its whole index is known to take less than planning a sample would. */
export function loadsQuickly(services: Services, datasetId: string): boolean {
  return cacheOf(services).kept.wasSmall(datasetId);
}

/** Frees a dataset's index now. Correctness never needs it: a forgotten dataset's id is not used again. */
export function dropIndex(services: Services, datasetId: string): void {
  cacheOf(services).kept.delete(datasetId);
}

/** Keeps a whole index that was read in another way, unless the dataset has one by now. */
export function keepIndex(services: Services, datasetId: string, index: DatasetIndex): void {
  if (entryOf(services, datasetId)) return;
  cacheOf(services).kept.keep(datasetId, Object.assign(new Entry(index), { isLoaded: true }));
}

type Prepare = (index: DatasetIndex) => Promise<void>;

async function load(services: Services, dataset: DatasetState, entry: Entry, prepare?: Prepare): Promise<void> {
  const { kept, tooLarge } = cacheOf(services);
  /** False once it was dropped, or the server has closed. */
  const isKept = (): boolean => kept.get(dataset.id) === entry;
  function goesOn(): boolean {
    if (isKept()) kept.hold(dataset.id, entry);
    return entry.isAwaited || (isKept() && entry.bytes <= kept.maxBytes);
  }

  if (isKept()) kept.hold(dataset.id, entry);
  let isWorthKeeping = false;
  try {
    const state = await catchUp(services.db, dataset, entry.index, goesOn);
    if (entry.bytes > kept.maxBytes && !tooLarge.has(dataset.id)) {
      tooLarge.set(dataset.id, true);
      services.log.warn(
        { datasetId: dataset.id },
        "A dataset's index is larger than RECALL_CACHE_MB, so its recalls are slower.",
      );
    }
    if (state === "current") await prepare?.(entry.index);
    else if (state === "outdated") entry.index = new DatasetIndex(entry.index.space);
    else if (state === "gone")
      entry.index = Object.assign(new DatasetIndex(entry.index.space), { version: Infinity, consistent: true });
    entry.isLoaded = state === "current";
    isWorthKeeping = state === "outdated" || (state === "current" && !entry.index.mostlyHoles);
  } catch (error) {
    // A page may be half applied.
    isWorthKeeping = entry.index.consistent;
    throw error;
  } finally {
    entry.loading = null;
    if (isKept() && isWorthKeeping) kept.keep(dataset.id, entry);
    else if (isKept()) kept.delete(dataset.id);
  }
}

function entryToLoad(services: Services, datasetId: string): Entry {
  const known = entryOf(services, datasetId, { needsWhole: true });
  if (known) return known;
  const entry = new Entry(new DatasetIndex(spaceOf(services)));
  cacheOf(services).kept.hold(datasetId, entry);
  return entry;
}

/**
 * Calls `read` with the dataset's index, at its version or a later one. The index stands still only until it returns.
 *
 * @param getReady Does a part of the work that must come first, and is called again, after other requests, until it gives true.
 */
export async function readIndex<T>(
  services: Services,
  dataset: DatasetState,
  read: (index: DatasetIndex) => T,
  getReady: (index: DatasetIndex) => boolean = () => true,
): Promise<T> {
  const entry = entryToLoad(services, dataset.id);
  for (;;) {
    if (!entry.index.consistent || entry.index.version < dataset.version) {
      entry.isAwaited = true;
      entry.loading ??= load(services, dataset, entry);
      await entry.loading;
    } else if (getReady(entry.index)) return read(entry.index);
    else await nextTurn();
  }
}

/** Has a loaded index catch up, and loads none. */
export async function refreshIndex(services: Services, dataset: DatasetState): Promise<void> {
  if (isLoaded(services, dataset.id)) await readIndex(services, dataset, () => {});
}

/** Starts the same without waiting for it. An error reaches only the requests that wait for the index meanwhile. */
export function startRefresh(services: Services, dataset: DatasetState): void {
  const entry = entryOf(services, dataset.id);
  if (!entry?.isLoaded || entry.loading || entry.index.version >= dataset.version) return;
  entry.loading = load(services, dataset, entry);
  entry.loading.catch(() => {});
}

/**
 * Loads an index for later recalls. One loads at a time, and a dataset that misses its turn asks again at its next
 * recall. `prepare` is the last step, and the index stands still for it.
 */
export function loadInBackground(services: Services, dataset: DatasetState, prepare: Prepare): void {
  const cache = cacheOf(services);
  if (cache.background || cache.tooLarge.has(dataset.id)) return;
  cache.background = setTimeout(async () => {
    try {
      const entry = entryToLoad(services, dataset.id);
      if (!entry.isLoaded) entry.loading ??= load(services, dataset, entry, prepare);
      await entry.loading;
    } catch (error) {
      // A server that has closed ended the connection itself.
      if (cache.background)
        services.log.warn({ datasetId: dataset.id, error: describeError(error) }, "An index could not be loaded.");
    } finally {
      cache.background = undefined;
    }
  }, BACKGROUND_DELAY_MS).unref();
}
