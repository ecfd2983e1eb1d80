import fc from "fast-check";
import { refusalIn } from "@/api/errors";

const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
const SEED = Number(process.env.FUZZ_SEED ?? 1);

/**
 * Gives `attempt` seeded inputs: `runs` of them, or with FUZZ_SECONDS as many as that allows. It may take an input or
 * refuse it. Any other error is a crash. Returns how many went each way, so that a test can see that both happen.
 */
export async function fuzz<T>(
  inputs: fc.Arbitrary<T>,
  runs: number,
  attempt: (input: T) => Promise<unknown>,
): Promise<{ taken: number; refused: number }> {
  const counts = { taken: 0, refused: 0 };
  const slowest = { cpuMs: 0, input: "" };
  const property = fc.asyncProperty(inputs, async (input) => {
    const before = process.cpuUsage();
    try {
      await attempt(input);
      counts.taken++;
    } catch (error) {
      if (!refusalIn(error)) throw error;
      counts.refused++;
    }
    const cpuMs = Math.round(process.cpuUsage(before).user / 1000);
    if (cpuMs > slowest.cpuMs) Object.assign(slowest, { cpuMs, input: brief(input) });
  });
  const length = SECONDS > 0 ? { numRuns: Infinity, interruptAfterTimeLimit: SECONDS * 1000 } : { numRuns: runs };
  const { counterexample, errorInstance } = await fc.check(property, { seed: SEED, endOnFailure: true, ...length });
  if (counterexample) throw new Error(`It crashed on ${brief(counterexample[0])}`, { cause: errorInstance });
  if (SECONDS > 0) console.log(counts, `The slowest took ${slowest.cpuMs} ms of CPU: ${slowest.input}`);
  return counts;
}

function brief(input: unknown): string {
  const text = Buffer.isBuffer(input) ? JSON.stringify(input.toString()) : JSON.stringify(input);
  return text.replace(/(.{1,4}?)\1{40,}/g, "$1$1$1…").slice(0, 2000);
}
