import { LRUCache } from "lru-cache";
import { MINUTE_MS } from "@/contract/time";

const MB = 2 ** 20;
/** An index up to this size loads again in some tens of milliseconds. */
const SMALL_BYTES = 2 * MB;
/** Large indexes get this many times the room of small ones. */
const LARGE_ROOM = 10;
/** An index that is larger by itself counts as this share of its room, so that it is kept and leaves some for others. */
const MOST_SHARE = 0.75;
const IDLE_MS = 30 * MINUTE_MS;

function shelf<Entry extends object>(bytes: number): LRUCache<string, Entry> {
  return new LRUCache({ maxSize: bytes, ttl: IDLE_MS, ttlAutopurge: true, updateAgeOnGet: true });
}

/**
 * The indexes that were used last. Small and large ones have room of their own: a crowd of small datasets neither fills
 * the memory that large ones may need, nor pushes out an index that takes seconds to load.
 */
export class KeptIndexes<Entry extends object> {
  private readonly small: LRUCache<string, Entry>;
  private readonly large: LRUCache<string, Entry>;

  constructor(smallMb: number) {
    this.small = shelf(smallMb * MB);
    this.large = shelf(smallMb * MB * LARGE_ROOM);
  }

  get(datasetId: string): Entry | undefined {
    return this.small.get(datasetId) ?? this.large.get(datasetId);
  }

  set(datasetId: string, entry: Entry, bytes: number): void {
    // A shelf takes a new size only with a new value.
    this.delete(datasetId);
    const home = bytes <= SMALL_BYTES ? this.small : this.large;
    home.set(datasetId, entry, { size: Math.min(bytes, home.maxSize * MOST_SHARE) });
  }

  clear(): void {
    this.small.clear();
    this.large.clear();
  }

  delete(datasetId: string): void {
    this.small.delete(datasetId);
    this.large.delete(datasetId);
  }
}
