import { groupBy } from "@/contract/group-by";
import { printTable } from "../harness/table";
import { formatMs, percentile } from "../latency/timing";
import type { Sample } from "./clients";

export interface Measured {
  name: string;
  seconds: number;
  samples: Sample[];
  peaksMb: number[];
  limitMb: number;
}

function failures(samples: Sample[]): number {
  return samples.filter(({ status }) => status < 200 || status >= 300).length;
}

export function holds({ samples, peaksMb, limitMb }: Measured): boolean {
  return failures(samples) === 0 && Math.max(...peaksMb) < limitMb;
}

export function printLoad({ name, seconds, samples, peaksMb, limitMb }: Measured): void {
  const groups = [...groupBy(samples, ({ operation }) => operation)].sort(([, a], [, b]) => b.length - a.length);
  const rows = [...groups, ["All", samples] as const].map(([label, some]) => {
    const times = some.map(({ ms }) => ms);
    const spread = [50, 99].map((percent) => formatMs(percentile(times, percent)));
    const counts = [failures(some), some.filter(({ byKeywords }) => byKeywords).length].map(String);
    return [label, String(some.length), (some.length / seconds).toFixed(1), ...spread, ...counts];
  });
  printTable(
    `Load on ${name}`,
    ["Operation", "Requests", "A second", "p50 ms", "p99 ms", "Not 2xx", "By keywords alone"],
    rows,
  );
  console.log(`\nPeak MB in each tenth, of ${limitMb} allowed: ${peaksMb.map(Math.round).join(", ")}`);
}
