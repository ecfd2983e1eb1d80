import { probeOf, shortlistSize, VectorIndex } from "@/memory/index/vector-index";

const TOP = 10;

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

/** The share of each query's exact top ten, by 32-bit cosine, that sign bits and one-byte codes put in their top ten. */
export function shortcutRecall(vectors: Float32Array[], queries: Float32Array[]): number {
  const index = new VectorIndex(vectors[0]?.length ?? 0);
  for (const [docId, vector] of vectors.entries()) index.set(docId, vector);
  let found = 0;
  for (const query of queries) {
    const exact = Float64Array.from(vectors, (vector) => dot(vector, query));
    const tenth = exact.toSorted().at(-TOP) as number;
    const probe = probeOf(query);
    found += index
      .near(probe)(shortlistSize(vectors.length), () => true)
      .map((docId) => ({ docId, cosine: index.cosine(probe, docId) }))
      .sort((a, b) => b.cosine - a.cosine)
      .slice(0, TOP)
      .filter(({ docId }) => (exact[docId] as number) >= tenth).length;
  }
  return found / (TOP * queries.length);
}
