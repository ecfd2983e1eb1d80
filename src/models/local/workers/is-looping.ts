const REPEATS = 3;
/** Laughter and rules of dashes repeat too, but not for so long. */
const LEAST_CHARS = 300;

/** Whether a text ends in the same words over and over. A small model seldom leaves such a loop, and each token costs. */
export function isLooping(text: string): boolean {
  for (let period = 1; period * REPEATS <= text.length; period++) {
    const span = Math.max(period * REPEATS, LEAST_CHARS);
    if (span <= text.length && text.endsWith(text.slice(-span, -period))) return true;
  }
  return false;
}
