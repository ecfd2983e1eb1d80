import type { Material } from "../data/haystack";
import type { Embedder } from "../embedder/start";
import { shuffled } from "../harness/random";
import { residentMegabytes } from "../harness/service";
import { percentile, timed } from "./timing";

/** A running, loaded system. */
export type Runner = {
  name: string;
  pid: number;
  recall: (query: string) => Promise<unknown>;
  stop: () => Promise<void>;
};

export type Result = { name: string; outside: number[]; total: number[]; megabytes: number };

const QUERIES_PER_PASS = 300;
/** A system that would take longer over a pass gets an even sample of its queries. */
const PASS_MS = 6000;
const MIN_SAMPLES = 10;
const WARM_UP = { queries: 1000, ms: 3000, atLeast: 4 };

/** Times the runners side by side, one request at a time, and stops them. None is ever sent a query twice. */
export async function race(
  runners: Runner[],
  { embedder, material }: { embedder: Embedder; material: Material },
): Promise<Result[]> {
  const warmUpQueries = material.sentences.slice(0, WARM_UP.queries);
  const outsideQueries = material.queries.slice(0, QUERIES_PER_PASS);
  const totalQueries = material.queries.slice(QUERIES_PER_PASS, 2 * QUERIES_PER_PASS);
  await embedder.warm([...warmUpQueries, ...outsideQueries]);

  const lanes: Lane[] = [];
  for (const runner of runners) {
    const stride = strideFor(await warmUp(runner, warmUpQueries));
    lanes.push({ runner, stride, outside: [], total: [] });
  }

  // Queries are embedded beforehand, not merely subtracted: a system that overlaps its embedding
  // with a database round trip would have that trip subtracted too. Subtraction covers only other
  // texts that a system embeds, such as the names that Mem0 finds in a query.
  for (const { lane, query } of turnsOf(lanes, outsideQueries)) {
    const before = await embedder.modelMs();
    const elapsed = await timed(() => lane.runner.recall(query));
    lane.outside.push(elapsed - ((await embedder.modelMs()) - before));
  }

  await embedder.setCaching(false);
  for (const { lane, query } of turnsOf(lanes, totalQueries)) {
    lane.total.push(await timed(() => lane.runner.recall(query)));
  }
  await embedder.setCaching(true);

  const results = lanes.map(({ runner, outside, total }) => {
    return { name: runner.name, outside, total, megabytes: residentMegabytes(runner.pid) };
  });
  await Promise.all(runners.map((runner) => runner.stop()));
  return results;
}

type Lane = { runner: Runner; stride: number; outside: number[]; total: number[] };

/** The order changes with each query, so that no system always runs after the same other. */
function turnsOf(lanes: Lane[], queries: string[]): { lane: Lane; query: string }[] {
  return queries.flatMap((query, round) =>
    shuffled(lanes, round + 1)
      .filter((lane) => round % lane.stride === 0)
      .map((lane) => ({ lane, query })),
  );
}

/** Gives the median time. The first request, which loads indexes and models, is not on the clock. */
async function warmUp(runner: Runner, [first, ...queries]: string[]): Promise<number> {
  await runner.recall(String(first));
  const deadline = performance.now() + WARM_UP.ms;
  const samples: number[] = [];
  for (const query of queries) {
    if (samples.length >= WARM_UP.atLeast && performance.now() > deadline) break;
    samples.push(await timed(() => runner.recall(query)));
  }
  return percentile(samples, 50);
}

function strideFor(typicalMs: number): number {
  const wanted = Math.ceil((typicalMs * QUERIES_PER_PASS) / PASS_MS);
  return Math.min(wanted, QUERIES_PER_PASS / MIN_SAMPLES);
}
