import type { Collection } from "@/memory/index/collection";
import type { Item } from "@/memory/index/items";
import type { KeywordScores } from "@/memory/index/keyword-index";
import { type Probe, shortlistSize } from "@/memory/index/vector-index";
import { leastOfBest } from "./best";

/** How an item matches by itself. Both signals run from 0 to 1, which the best match gets. */
export interface Match<T> {
  item: T;
  keyword: number;
  vector: number;
  /** A bit for each of the query's terms that it holds. */
  termMask: number;
}

export interface Search<T> {
  terms: string[];
  /** What a term's relatives count for. */
  relatives: number;
  vector: Probe | null;
  /** How many matches are wanted. */
  depth: number;
  allows(item: T): boolean;
  /** What the query singles out, such as one speaker's words. It is searched by itself if the rest crowds it out. */
  focus: ((item: T) => boolean) | null;
  /** Oldest first. Of equal matches, the newer is taken. */
  compare(a: T, b: T): number;
}

/** Among fewer vectors than this, the last is not far enough from the query to mark where "unrelated" begins. */
const FEW_VECTORS = 20;

/** The items that match best by keyword and vector together. */
export function findMatches<T extends Item>(collection: Collection<T>, search: Search<T>): Match<T>[] {
  const { depth, vector, focus, allows, compare } = search;
  const { vectors } = collection;
  const items = collection.items as T[];
  const keywords = collection.keywords.search(search.terms, search.relatives);
  const shortlist = vector && vectors?.near(vector);

  function gather(keywordCount: number, vectorCount: number, isWanted: (docId: number) => boolean): number[] {
    const byKeyword = bestDocIds(keywords, keywordCount, isWanted, (a, b) => compare(items[b] as T, items[a] as T));
    return byKeyword.concat(shortlist?.(vectorCount, isWanted) ?? []);
  }

  const general = gather(depth, Math.max(depth, shortlistSize(vectors?.size ?? 0)), (docId) =>
    allows(items[docId] as T),
  );
  const few = Math.ceil(depth / 4);
  const inFocus = focus ? general.filter((docId) => focus(items[docId] as T)) : [];
  const singledOut =
    focus && general.length >= depth && inFocus.length < few
      ? gather(few, few, (docId) => focus(items[docId] as T) && allows(items[docId] as T))
      : [];

  const docIds = [...new Set(general.concat(singledOut))];
  const cosines = docIds.map((docId) => (vector && vectors?.has(docId) ? vectors.cosine(vector, docId) : NaN));
  const nearness = nearnessOf(cosines, 2 * depth);
  const top = docIds.reduce((highest, docId) => Math.max(highest, keywords.scores[docId] as number), Number.MIN_VALUE);
  const matches = docIds.map((docId, row): Match<T> => {
    const keyword = (keywords.scores[docId] as number) / top;
    // What is not embedded yet is no worse for it: its keywords stand in.
    const near = Number.isNaN(cosines[row]) ? (vector ? keyword : 0) : (nearness[row] as number);
    return { item: items[docId] as T, keyword, vector: near, termMask: keywords.termMask[docId] as number };
  });
  const least = leastOfBest(matches.map(strengthOf), depth);
  const focused = focus ? matches.filter(({ item }) => focus(item)) : [];
  const leastInFocus = Math.min(least, leastOfBest(focused.map(strengthOf), few));
  return matches.filter((match) => strengthOf(match) >= (focus?.(match.item) ? leastInFocus : least));
}

function strengthOf({ keyword, vector }: Match<unknown>): number {
  return keyword + vector;
}

/** Maps the highest cosine to 1, and that at `rank` to 0. Models differ in what a cosine means, and this needs no threshold. */
function nearnessOf(cosines: number[], rank: number): number[] {
  const rising = new Float64Array(cosines.filter((cosine) => !Number.isNaN(cosine))).sort();
  const top = rising.at(-1) ?? 0;
  const last = rising[Math.max(0, rising.length - rank)] ?? 0;
  const floor = rising.length < FEW_VECTORS ? Math.max(0, Math.min(last, top / 2)) : last;
  return cosines.map((cosine) => (cosine > floor ? (cosine - floor) / (top - floor) : 0));
}

/** The `count` allowed documents with the highest scores. Only a document that might be among them is asked about. */
function bestDocIds(
  { docIds, scores }: KeywordScores,
  count: number,
  allows: (docId: number) => boolean,
  breakTie: (a: number, b: number) => number,
): number[] {
  let best: number[] = [];
  let least = 0;
  let cutAt = 2 * count;
  function cut(): void {
    least = leastOfBest(
      best.map((docId) => scores[docId] as number),
      count,
    );
    best = best.filter((docId) => (scores[docId] as number) >= least);
    cutAt = 2 * best.length;
  }
  for (const docId of docIds) {
    if ((scores[docId] as number) >= least && allows(docId) && best.push(docId) === cutAt) cut();
  }
  cut();
  const tied = best.filter((docId) => scores[docId] === least).sort(breakTie);
  return best
    .filter((docId) => scores[docId] !== least)
    .concat(tied)
    .slice(0, count);
}
