import { printTable } from "../harness/table";
import { formatMs } from "../latency/timing";
import type { Growth, Operation } from "./operation";
import type { Measured, Times } from "./time-operation";

/** What a hundred times the data may cost. A search may take four times as long for ten times the items. */
const MOST_GROWTH: Record<Growth, number> = { flat: 3, search: 16, whole: 120 };
const MOST_OVER_TRPC = 1.5;

/** Each operation's times, on each database. */
export type Results = [Operation, Measured[]][];

const timeOf = ({ trpc, rest }: Times): number => Number(trpc ?? rest);

/** The growth, and then REST's and MCP's time over tRPC's, at the size where it is higher. NaN if there is none. */
function ratiosOf({ growth }: Operation, { small, large }: Measured): { value: number; isPast: boolean }[] {
  const overTrpc = (way: "rest" | "mcp"): number =>
    Math.max(Number(small[way]) / Number(small.trpc), Number(large[way]) / Number(large.trpc) || 0);
  return [timeOf(large) / timeOf(small), overTrpc("rest"), overTrpc("mcp")].map((value, at) => ({
    value,
    isPast: value > (at === 0 ? MOST_GROWTH[growth] : MOST_OVER_TRPC),
  }));
}

export function isPastBound(operation: Operation, measured: Measured): boolean {
  return ratiosOf(operation, measured).some(({ isPast }) => isPast);
}

/** A ratio past its bound is bold. */
export function rowFor(operation: Operation, onEach: Measured[]): string[] {
  const { procedure, variant, growth } = operation;
  const cells = onEach.flatMap((measured) => [
    `${formatMs(timeOf(measured.small))} → ${formatMs(timeOf(measured.large))}`,
    ...ratiosOf(operation, measured).map(({ value, isPast }) =>
      Number.isNaN(value) ? "" : isPast ? `**${value.toFixed(1)}**` : value.toFixed(1),
    ),
  ]);
  return [`\`${procedure}\`${variant ? `, ${variant}` : ""}`, growth, ...cells];
}

export function printResults(title: string, databases: string[], results: Results): void {
  if (results.length === 0) return;
  const header = ["Operation", "Job", ...databases.flatMap((name) => [`${name} ms`, "Growth", "REST", "MCP"])];
  printTable(
    title,
    header,
    results.map(([operation, onEach]) => rowFor(operation, onEach)),
  );
}
