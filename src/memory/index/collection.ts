import type { Item, Stored } from "./items";
import { KeywordIndex } from "./keyword-index";
import { VectorIndex } from "./vector-index";

/** A row's vector; or "awaited" while the embedder has yet to reach it; or null if it will have none. */
export type RowVector = Float32Array | "awaited" | null;

/** Measured on the heap: an item's objects, ids and map entries. */
export const ITEM_BYTES = { passage: 600, fact: 2000, entity: 400, episode: 3000 };

/** The items of one kind, found by id, by keyword and by vector. */
export class Collection<T extends Item> {
  /** By document id. A removed item leaves a hole. */
  readonly items: (T | undefined)[] = [];
  readonly keywords = new KeywordIndex();
  vectors: VectorIndex | null = null;
  readonly unembedded = new Set<T>();
  private readonly byId = new Map<string, T>();
  private characters = 0;

  constructor(
    private readonly itemBytes: number,
    private readonly textOf: (item: T) => string,
  ) {}

  get size(): number {
    return this.byId.size;
  }

  get bytes(): number {
    return this.size * this.itemBytes + this.characters * 2 + this.keywords.bytes + (this.vectors?.bytes ?? 0);
  }

  get(id: string | null): T | undefined {
    return id === null ? undefined : this.byId.get(id);
  }

  values(): Iterable<T> {
    return this.byId.values();
  }

  /** Adds an item, or replaces the one with its id. Its keywords are indexed again only if its text has changed. */
  put(fields: Stored<T>, vector: RowVector, terms?: string[]): T {
    const item = Object.assign(fields, { docId: this.items.length, cues: null }) as T;
    const text = this.textOf(item);
    const known = this.byId.get(item.id);
    if (known && this.textOf(known) === text) {
      item.docId = known.docId;
      this.unembedded.delete(known);
    } else {
      this.remove(item.id);
      this.keywords.add(item.docId, text, terms);
      this.characters += text.length;
    }
    this.items[item.docId] = item;
    this.byId.set(item.id, item);
    this.setVector(item, vector);
    return item;
  }

  setVector(item: T, vector: RowVector): void {
    if (vector === "awaited") this.unembedded.add(item);
    else this.unembedded.delete(item);
    if (vector instanceof Float32Array) {
      this.vectors ??= new VectorIndex(vector.length);
      this.vectors.set(item.docId, vector);
    } else this.vectors?.clear(item.docId);
  }

  remove(id: string): T | undefined {
    const item = this.byId.get(id);
    if (!item) return undefined;
    const text = this.textOf(item);
    this.keywords.remove(item.docId, text);
    this.characters -= text.length;
    this.setVector(item, null);
    this.items[item.docId] = undefined;
    this.byId.delete(id);
    return item;
  }
}
