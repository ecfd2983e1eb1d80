/** The lowest score that is among the `count` highest and above 0. A native sort is far quicker than one that calls back. */
export function leastOfBest(scores: number[], count: number): number {
  return Math.max(new Float64Array(scores).sort()[scores.length - count] ?? 0, Number.MIN_VALUE);
}

/** The best `count` with a score above 0, in order. */
export function best<T extends { score: number }>(all: T[], count: number, compare: (a: T, b: T) => number): T[] {
  const least = leastOfBest(
    all.map(({ score }) => score),
    count,
  );
  return all
    .filter(({ score }) => score >= least)
    .sort(compare)
    .slice(0, count);
}
