import { percentile, timed } from "../latency/timing";
import { hasRoute, hasTrpc } from "./interfaces";
import type { Operation } from "./operation";
import { type Site, untilIdle } from "./site";

export type Way = "trpc" | "rest" | "mcp";
/** Median milliseconds. */
export type Times = Partial<Record<Way, number>>;
/** An operation's times on one database. */
export type Measured = { small: Times; large: Times };
export type Sites = Record<keyof Measured, Site>;

/** An operation gets as many rounds as fit in the time, within these bounds. */
export const BRIEFLY = { fewest: 1, most: 7, ms: 200 };
export const AT_LENGTH = { fewest: 3, most: 30, ms: 1000 };
/**
 * Each of these uses up the copies of the dataset that the one before it made. They wait for no background work, since
 * the last drops it all. A large copy goes through tRPC alone.
 */
const ON_A_COPY = ["restoreArchive", "mergeDataset", "forgetDataset"];
/** These run once on the large site, where they take long enough to need no warming up. */
const ONE_ROUND = ["exportDataset", "archiveDataset", ...ON_A_COPY];
const ROUNDS_WHEN_SMALL = 5;

export const runsOnce = ({ procedure }: Operation): boolean => ONE_ROUND.includes(procedure);

function waysOf({ procedure, tool }: Operation, size: keyof Sites): Way[] {
  if (size === "large" && ON_A_COPY.includes(procedure)) return ["trpc"];
  const serves = { trpc: hasTrpc(procedure), rest: hasRoute(procedure), mcp: tool !== undefined };
  return (["trpc", "rest", "mcp"] as const).filter((way) => serves[way]);
}

/** The sizes and the interfaces take turns, in an order that flips each round. The first round only warms up. */
export async function timeOperation(sites: Sites, operation: Operation, rounds: typeof BRIEFLY): Promise<Measured> {
  const series = (["small", "large"] as const).flatMap((size) =>
    waysOf(operation, size).map((way) => ({ size, way, samples: [] as number[] })),
  );
  async function round(only?: keyof Sites): Promise<void> {
    for (const { size, way, samples } of series.reverse()) {
      if (only && size !== only) continue;
      const run = await operation.ready(sites[size]);
      const name = way === "mcp" ? String(operation.tool) : operation.procedure;
      samples.push(await timed(() => run(sites[size][way], name)));
    }
  }
  if (!ON_A_COPY.includes(operation.procedure)) await Promise.all(Object.values(sites).map(untilIdle));
  if (runsOnce(operation)) {
    for (let done = 0; done < ROUNDS_WHEN_SMALL; done++) await round("small");
    await round("large");
  } else {
    await round();
    for (const { samples } of series) samples.length = 0;
    const deadline = performance.now() + rounds.ms;
    for (let done = 0; done < rounds.fewest || (done < rounds.most && performance.now() < deadline); done++)
      await round();
  }
  const measured: Measured = { small: {}, large: {} };
  for (const { size, way, samples } of series) measured[size][way] = percentile(samples, 50);
  return measured;
}
