import { formatMs } from "../latency/timing";
import type { Growth, Operation } from "./operation";
import type { Times } from "./time-operation";

/** What a hundred times the data may cost. A search may take four times as long for ten times the items. */
const MOST_GROWTH: Record<Growth, number> = { flat: 3, search: 16, whole: 120 };
const MOST_OVER_TRPC = 1.5;

/** An operation's times on one database. */
export type Measured = { small: Times; large: Times };

function ratio(value: number, most: number): string {
  return value > most ? `**${value.toFixed(1)}**` : value.toFixed(1);
}

/** The higher of the two sizes' ratios. */
function overTrpc({ small, large }: Measured, way: "rest" | "mcp"): string {
  if (small[way] === undefined) return "";
  return ratio(Math.max(...[small, large].map((times) => Number(times[way]) / Number(times.trpc))), MOST_OVER_TRPC);
}

export function headerFor(databases: string[]): string[] {
  return ["Operation", "Job", ...databases.flatMap((name) => [`${name} ms`, "Growth", "REST", "MCP"])];
}

/** A ratio past its bound is bold. */
export function rowFor({ procedure, variant, growth }: Operation, onEach: Measured[]): string[] {
  const cells = onEach.flatMap((measured) => {
    const [small, large] = [Number(measured.small.trpc), Number(measured.large.trpc)];
    return [
      `${formatMs(small)} → ${formatMs(large)}`,
      ratio(large / small, MOST_GROWTH[growth]),
      overTrpc(measured, "rest"),
      overTrpc(measured, "mcp"),
    ];
  });
  return [`\`${procedure}\`${variant ? `, ${variant}` : ""}`, growth, ...cells];
}
