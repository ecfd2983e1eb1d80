/** Gives numbers in (0, 1). */
export type Random = () => number;

/** Park and Miller's generator. */
export function seededRandom(seed: number): Random {
  const modulus = 2 ** 31 - 1;
  let state = (seed * 1_000_003) % modulus;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}

export function shuffled<T>(values: T[], seed = 1): T[] {
  const random = seededRandom(seed);
  return values
    .map((value) => ({ value, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ value }) => value);
}

/** A whole number from `lowest` to `highest`. */
export function between(random: Random, lowest: number, highest: number): number {
  return lowest + Math.floor(random() * (highest - lowest + 1));
}

export function pick<T>(random: Random, values: readonly T[]): T | undefined {
  return values[between(random, 0, values.length - 1)];
}

/** Each key as often as its share says, so that `pick` draws by share. */
export function byShare<Key extends string>(shares: Record<Key, number>): Key[] {
  return Object.entries<number>(shares).flatMap(([key, share]) => Array<Key>(share).fill(key as Key));
}
