// Measures ranking in process, with no server or database: each signal's worth, the weights, the shortcut, the time.
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Corpus } from "../data/corpus";
import { buildHaystack, loadMaterial } from "../data/haystack";
import { loadLocomo } from "../data/load-locomo";
import { loadLongMemEval } from "../data/load-longmemeval";
import { startEmbedder } from "../embedder/start";
import { VectorCache } from "../embedder/vector-cache";
import { COMMON_FLAGS, listOf } from "../harness/options";
import { textsOf } from "./build-index";
import { reportScale } from "./scale";
import { reportHeldOut, reportSignals } from "./signals";

const PARTS = ["signals", "held-out", "scale"];

const { values: flags } = parseArgs({
  options: { data: COMMON_FLAGS.data, cache: COMMON_FLAGS.cache, only: { type: "string", default: PARTS.join(",") } },
});
const parts = listOf("only", flags.only, PARTS);

/** Embeds whatever the cache lacks. */
async function vectorsFor(corpora: Corpus[], queries: string[] = []): Promise<(text: string) => Float32Array> {
  const embedder = await startEmbedder(flags.cache);
  await embedder.warm([...corpora.flatMap(textsOf), ...queries]);
  await embedder.stop();
  const cache = new VectorCache(join(flags.cache, "vectors.bin"));
  return (text) => cache.get(text) as Float32Array;
}

if (parts.includes("signals") || parts.includes("held-out")) {
  const sets = { locomo: loadLocomo(flags.data), longMemEval: loadLongMemEval(flags.data) };
  const vectorOf = await vectorsFor([...sets.locomo, ...sets.longMemEval]);
  if (parts.includes("signals")) reportSignals(sets, vectorOf);
  if (parts.includes("held-out")) reportHeldOut(sets.locomo, vectorOf);
}

if (parts.includes("scale")) {
  const material = loadMaterial(flags.data);
  const haystacks = [1000, 10_000, 100_000].map((size) => buildHaystack(material, size));
  reportScale(haystacks, material.queries, await vectorsFor(haystacks, material.queries));
}
