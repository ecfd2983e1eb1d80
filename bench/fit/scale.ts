// What ranking costs as a dataset grows, in process, and what the vector shortlist misses.
import { parseArgs } from "node:util";
import { compose, findCandidates } from "@/memory/recall/compose";
import { queryTexts } from "@/memory/recall/query/query-texts";
import { Stopwatch } from "@/memory/recall/stopwatch";
import { buildHaystack, loadMaterial } from "../data/haystack";
import { COMMON_FLAGS } from "../harness/options";
import { printTable } from "../harness/table";
import { percentile } from "../latency/timing";
import { buildIndex, textsToEmbed } from "./build-index";
import { requestOf } from "./cases";
import { shortcutRecall } from "./shortcut";
import { loadVectors } from "./vectors";

/** The exact search that the shortcut is checked against is slow. */
const SHORTCUT_QUERIES = 200;
const TIMED_QUERIES = 400;

const { data, cache } = COMMON_FLAGS;
const { values: flags } = parseArgs({
  options: { data, cache, sizes: { type: "string", default: "1000,10000,100000" } },
});
const material = loadMaterial(flags.data);
const queries = material.queries.flatMap((query) => queryTexts(query));
const rows: string[][] = [];
for (const size of flags.sizes.split(",")) {
  const haystack = buildHaystack(material, Number(size));
  const vectors = await loadVectors(flags.cache, [...textsToEmbed(haystack), ...queries]);
  const index = buildIndex(haystack.conversations, vectors.of);
  const times: number[] = [];
  for (const text of queries) {
    const started = performance.now();
    const request = requestOf({ texts: [text] }, vectors);
    (await compose(findCandidates(index, request), request, new Stopwatch())).block.render();
    times.push(performance.now() - started);
  }
  const warm = times.slice(-TIMED_QUERIES);
  const stored = [...index.passages.all.values()].map((passage) => vectors.of(passage.text));
  rows.push([
    stored.length.toLocaleString("en"),
    percentile(warm, 50).toFixed(2),
    percentile(warm, 95).toFixed(2),
    (index.bytes / 1e6).toFixed(1),
    shortcutRecall(stored, queries.slice(0, SHORTCUT_QUERIES).map(vectors.of)).toFixed(3),
  ]);
}
printTable("Ranking and packing", ["Passages", "p50 ms", "p95 ms", "Index MB", "Exact top 10 found"], rows);
