import { percentile, timed } from "../latency/timing";
import { hasRoute } from "./interfaces";
import type { Operation } from "./operation";
import { type Site, untilIdle } from "./site";

export type Way = "trpc" | "rest" | "mcp";
/** Median milliseconds. */
export type Times = Partial<Record<Way, number>>;

/** An operation gets as many rounds as fit in the time, within these bounds. */
const ROUNDS = { least: 3, most: 40, ms: 500 };
/** Those that copy the whole dataset take turns in step, and are long enough to need no warming up. */
const ONE_ROUND = ["restoreArchive", "mergeDataset", "forgetDataset"];

/** The interfaces take turns, in an order that flips each round. The first round only warms up. */
export async function timeOperation(site: Site, operation: Operation): Promise<Times> {
  const { procedure, tool } = operation;
  const ways: Way[] = ["trpc", ...(hasRoute(procedure) ? ["rest" as const] : []), ...(tool ? ["mcp" as const] : [])];
  const samples = new Map(ways.map((way) => [way, [] as number[]]));
  async function round(): Promise<void> {
    for (const way of ways.reverse()) {
      const run = await operation.ready(site);
      samples.get(way)?.push(await timed(() => run(site[way], way === "mcp" ? String(tool) : procedure)));
    }
  }
  await untilIdle(site);
  await round();
  if (!ONE_ROUND.includes(procedure)) {
    for (const times of samples.values()) times.length = 0;
    const deadline = performance.now() + ROUNDS.ms;
    for (let done = 0; done < ROUNDS.least || (done < ROUNDS.most && performance.now() < deadline); done++)
      await round();
  }
  return Object.fromEntries([...samples].map(([way, times]) => [way, percentile(times, 50)]));
}
