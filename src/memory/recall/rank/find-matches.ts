import type { Collection } from "../dataset-index/collection";
import type { Item } from "../dataset-index/items";
import type { KeywordScores } from "../dataset-index/keyword-index";
import { shortlistSize } from "../dataset-index/vector-index";

/** How an item matches by itself. Both signals run from 0 to 1, which the best match gets. */
export interface Match<T> {
  item: T;
  keyword: number;
  vector: number;
  /** A bit for each of the query's terms that it holds. */
  held: number;
}

export interface Search<T> {
  terms: string[];
  vector: Float32Array | null;
  /** How many to take by keyword, and at least how many by vector. */
  depth: number;
  allows(item: T): boolean;
  /** What the query singles out, such as one speaker's words. It is searched by itself if the rest crowds it out. */
  focus: ((item: T) => boolean) | null;
  /** Oldest first. Of equal matches, the newer is taken. */
  compare(a: T, b: T): number;
}

/** Among fewer vectors than this, the last is not far enough from the query to mark where "unrelated" begins. */
const FEW_VECTORS = 20;

/** The items that match best by keyword or by vector. */
export function findMatches<T extends Item>(collection: Collection<T>, search: Search<T>): Match<T>[] {
  const { depth, vector, focus } = search;
  const itemAt = (slot: number): T => collection.items[slot] as T;
  const keywords = collection.keywords.search(search.terms);
  const { vectors } = collection;
  const shortlist = vector && vectors?.near(vector);
  const cosines = new Map<number, number>();

  function gather(keywordCount: number, vectorCount: number, allows: (slot: number) => boolean): void {
    const byKeyword = bestSlots(keywords, keywordCount, allows, (a, b) => search.compare(itemAt(b), itemAt(a)));
    for (const slot of byKeyword.concat(shortlist?.(vectorCount, allows) ?? [])) {
      if (!cosines.has(slot)) cosines.set(slot, vector && vectors?.has(slot) ? vectors.cosine(vector, slot) : NaN);
    }
  }

  gather(depth, Math.max(depth, shortlistSize(vectors?.size ?? 0)), (slot) => search.allows(itemAt(slot)));
  const slice = Math.ceil(depth / 4);
  if (focus && cosines.size >= depth && [...cosines.keys()].filter((slot) => focus(itemAt(slot))).length < slice) {
    gather(slice, slice, (slot) => focus(itemAt(slot)) && search.allows(itemAt(slot)));
  }

  const scale = cosineScale(cosines.values(), 2 * depth);
  let best = Number.MIN_VALUE;
  for (const slot of cosines.keys()) best = Math.max(best, keywords.scores[slot] as number);
  const matches: Match<T>[] = [];
  for (const [slot, cosine] of cosines) {
    const keyword = (keywords.scores[slot] as number) / best;
    // What is not embedded yet is no worse for it: its keywords stand in.
    const nearness = Number.isNaN(cosine) ? (vector ? keyword : 0) : scale(cosine);
    if (keyword + nearness === 0) continue;
    matches.push({ item: itemAt(slot), keyword, vector: nearness, held: keywords.held[slot] as number });
  }
  return matches;
}

/** Maps the highest cosine to 1, and that at `rank` to 0. Models differ in what a cosine means, and this needs no threshold. */
function cosineScale(cosines: Iterable<number>, rank: number): (cosine: number) => number {
  const rising = new Float64Array([...cosines].filter((cosine) => !Number.isNaN(cosine))).sort();
  const top = rising.at(-1) ?? 0;
  const last = rising[Math.max(0, rising.length - rank)] ?? 0;
  const floor = rising.length < FEW_VECTORS ? Math.max(0, Math.min(last, top / 2)) : last;
  return (cosine) => (cosine > floor ? (cosine - floor) / (top - floor) : 0);
}

/** The `count` allowed slots with the highest scores. Only a slot that might be among them is asked about. */
function bestSlots(
  { slots, scores }: KeywordScores,
  count: number,
  allows: (slot: number) => boolean,
  breakTie: (a: number, b: number) => number,
): number[] {
  const best: number[] = [];
  let least = 0;
  function cut(): void {
    best.sort((a, b) => (scores[b] as number) - (scores[a] as number) || breakTie(a, b)).length = count;
    least = scores[best[count - 1] as number] as number;
  }
  for (const slot of slots) {
    if ((scores[slot] as number) < least || !allows(slot)) continue;
    if (best.push(slot) === 2 * count) cut();
  }
  if (best.length > count) cut();
  return best;
}
