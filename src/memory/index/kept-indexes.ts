import { LRUCache } from "lru-cache";
import { MINUTE_MS } from "@/contract/time";

const IDLE_MS = 30 * MINUTE_MS;
/** Long enough for the next step of the request that loaded an index. */
const LINGER_MS = 1000;
/** An index of up to this size loads again in a few milliseconds, so all such together get only a share of the limit. */
const SMALL_BYTES = 2 ** 20;
const SMALL_SHARE = 0.25;

/**
 * The indexes that were used last, within one limit. An index that is loading is held apart, where nothing evicts it,
 * and the others make room for it as it grows.
 */
export class KeptIndexes<Entry extends { bytes: number }> {
  private readonly idle: LRUCache<string, Entry>;
  /** Those of the idle that are small. */
  private readonly small: LRUCache<string, true>;
  /** The small ones that had to go. */
  private readonly evicted = new LRUCache<string, true>({ max: 10_000, ttl: IDLE_MS });
  private readonly loading = new Map<string, Entry>();
  /** The last one that passed the limit by itself, while requests that cannot do without it keep coming. */
  private readonly oversized = new LRUCache<string, Entry>({ max: 1, ttl: LINGER_MS, ttlAutopurge: true });

  constructor(readonly maxBytes: number) {
    this.small = new LRUCache({ maxSize: maxBytes });
    this.idle = new LRUCache({
      maxSize: maxBytes,
      ttl: IDLE_MS,
      ttlAutopurge: true,
      updateAgeOnGet: true,
      dispose: (_entry, datasetId) => this.small.delete(datasetId),
    });
  }

  /** Whether its index was small when it was last kept, and had to make room for others. */
  wasSmall(datasetId: string): boolean {
    return this.evicted.has(datasetId);
  }

  get(datasetId: string, { needsWhole = false } = {}): Entry | undefined {
    this.small.get(datasetId);
    return (
      this.idle.get(datasetId) ??
      this.loading.get(datasetId) ??
      this.oversized.get(datasetId, { updateAgeOnGet: needsWhole })
    );
  }

  /** Until `keep` or `delete`. Call it again as the entry grows. */
  hold(datasetId: string, entry: Entry): void {
    this.delete(datasetId);
    this.loading.set(datasetId, entry);
    this.makeRoom();
  }

  keep(datasetId: string, entry: Entry): void {
    // The cache takes a new size only with a new value.
    this.delete(datasetId);
    const { bytes } = entry;
    if (bytes > this.maxBytes) this.oversized.set(datasetId, entry);
    else this.idle.set(datasetId, entry, { size: Math.ceil(bytes) });
    if (bytes <= Math.min(SMALL_BYTES, this.maxBytes * SMALL_SHARE))
      this.small.set(datasetId, true, { size: Math.ceil(bytes) });
    this.makeRoom();
  }

  private makeRoom(): void {
    while (this.small.calculatedSize > this.maxBytes * SMALL_SHARE) {
      const datasetId = this.small.rkeys().next().value as string;
      this.idle.delete(datasetId);
      this.evicted.set(datasetId, true);
    }
    let room = this.maxBytes;
    // One that can never be kept takes nobody's place.
    for (const { bytes } of this.loading.values()) if (bytes <= this.maxBytes) room -= bytes;
    while (this.idle.size > 0 && this.idle.calculatedSize > room) this.idle.pop();
  }

  clear(): void {
    for (const place of [this.idle, this.loading, this.oversized, this.evicted]) place.clear();
  }

  delete(datasetId: string): void {
    for (const place of [this.idle, this.loading, this.oversized, this.evicted]) place.delete(datasetId);
  }
}
