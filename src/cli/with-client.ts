import { ApiError, MemorySodaError } from "@/client/errors";
import { MemorySoda } from "@/client/memory-soda";
import { SodaError } from "@/contract/errors";

export interface DatasetOptions {
  dataset: string;
  url?: string;
}

function isFileError(error: unknown): error is Error {
  return error instanceof Error && "syscall" in error;
}

/** Runs a command against the server. What its user can mend becomes one sentence, with no stack. */
export async function withClient(
  options: DatasetOptions,
  run: (connect: () => MemorySoda) => Promise<void>,
): Promise<void> {
  function connect(): MemorySoda {
    if (!process.env.MEMORY_SODA_API_KEY) {
      throw new SodaError("unauthorized", "Set MEMORY_SODA_API_KEY to an API key. The first start prints one.");
    }
    return new MemorySoda({ baseUrl: options.url, maxRetries: 5 });
  }
  try {
    await run(connect);
  } catch (error) {
    if (error instanceof ApiError) throw new SodaError(error.code, error.message);
    if (error instanceof MemorySodaError) throw new SodaError("unavailable", error.message);
    throw isFileError(error) ? new SodaError("invalid", error.message) : error;
  }
}
