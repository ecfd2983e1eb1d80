// What writes cost, with Postgres 2 ms away. See docs/measurements/timings.md.
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { loadMaterial } from "../data/haystack";
import { COMMON_FLAGS, countOf, listOf, openBench, required } from "../harness/options";
import { startDelayProxy } from "../latency/delay-proxy";
import { chosenSystems } from "../peers/modes";
import { searchable } from "./searchable";
import { facts, middleware, turns } from "./server-costs";

const PARTS = { searchable, turns, middleware, facts };
const DELAY_MS = 2;

const { values: flags } = parseArgs({
  options: {
    ...COMMON_FLAGS,
    sizes: { type: "string", default: "1000" },
    parts: { type: "string", default: Object.keys(PARTS).join() },
  },
});
const parts = listOf("parts", flags.parts, Object.keys(PARTS)) as (keyof typeof PARTS)[];
const sizes = flags.sizes.split(",").map((size) => countOf("sizes", size));
const systems = chosenSystems(flags, "mem0-hnsw,hindsight-lean");
const bench = await openBench(flags);
const proxy = await startDelayProxy(required("postgres", bench.postgresUrl), DELAY_MS);
const run = { bench, material: loadMaterial(bench.dataFolder), sizes, ...systems };

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, load average ${loadavg()[0]}.`);
console.log(`${proxy.addedMs.toFixed(2)} ms added to each round trip, as measured.`);
for (const part of parts) await PARTS[part](run, proxy);
await Promise.all([proxy.stop(), bench.embedder.stop()]);
