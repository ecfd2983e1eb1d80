export async function timed(run: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await run();
  return performance.now() - started;
}

/** By nearest rank, so the answer is always a time that was measured. */
export function percentile(samples: number[], percent: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.ceil((percent / 100) * sorted.length) - 1] ?? Number.NaN;
}

export function formatMs(ms: number): string {
  return ms.toFixed(ms < 100 ? 1 : 0);
}

export function formatSpread(samples: number[]): string {
  return `${formatMs(percentile(samples, 50))} / ${formatMs(percentile(samples, 95))}`;
}

/** At p50 and at p95. */
export function ratiosOf(samples: number[], baseline: number[]): string {
  return [50, 95]
    .map((percent) => (percentile(samples, percent) / percentile(baseline, percent)).toFixed(2))
    .join(" / ");
}
