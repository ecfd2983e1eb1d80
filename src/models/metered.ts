import type { Call, RecordUsage } from "./models";
import { isNotLoaded, obstacleIn } from "./waits";

export interface Tokens {
  inputTokens: number;
  outputTokens: number;
  /** Known only for a local language model. */
  cpuMs?: number;
}

/** Runs one call to a model and records it. `run` notes the tokens once it knows them: a bad reply is paid for too. */
export async function metered<T>(
  model: string,
  { projectId, datasetId, purpose, onUsage }: Call,
  record: RecordUsage,
  run: (tokens: Tokens) => Promise<T>,
): Promise<T> {
  const tokens = { inputTokens: 0, outputTokens: 0 };
  const startedAt = performance.now();
  function finish(failed: boolean): void {
    const usage = { projectId, datasetId, purpose, model, ...tokens, ms: performance.now() - startedAt, failed };
    record(usage);
    onUsage?.(usage);
  }
  try {
    const result = await run(tokens);
    finish(false);
    return result;
  } catch (error) {
    // In these two cases no model was asked.
    if (!isNotLoaded(error) && obstacleIn(error) !== "capped") finish(true);
    throw error;
  }
}
