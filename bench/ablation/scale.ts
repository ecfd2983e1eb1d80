import type { Corpus } from "../data/corpus";
import { printTable } from "../harness/table";
import { percentile } from "../latency/timing";
import { fillBlock } from "./ask";
import { buildIndex } from "./build-index";
import { shortcutRecall } from "./shortcut";

/** The exact search that the shortcut is checked against is slow. */
const SHORTCUT_QUERIES = 200;
const TIMED_QUERIES = 400;

export function reportScale(haystacks: Corpus[], queries: string[], vectorOf: (text: string) => Float32Array): void {
  const rows = haystacks.map((haystack) => {
    const index = buildIndex(haystack, vectorOf, { facts: false });
    const times = queries.map((text) => {
      const vector = vectorOf(text);
      const started = performance.now();
      fillBlock(index, { text, vector }).render();
      return performance.now() - started;
    });
    const warm = times.slice(-TIMED_QUERIES);
    const vectors = [...index.passages.all.values()].map((passage) => vectorOf(passage.text));
    return [
      vectors.length.toLocaleString("en"),
      percentile(warm, 50).toFixed(2),
      percentile(warm, 95).toFixed(2),
      (index.bytes / 1e6).toFixed(1),
      shortcutRecall(vectors, queries.slice(0, SHORTCUT_QUERIES).map(vectorOf)).toFixed(3),
    ];
  });
  printTable("Ranking and packing", ["Passages", "p50 ms", "p95 ms", "Index MB", "Exact top 10 found"], rows);
}
