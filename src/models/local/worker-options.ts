import os from "node:os";
import path from "node:path";
import type { ModelVariables } from "../variables";
import type { WorkerOptions } from "./protocol";

export const LOCAL_TIMEOUT_MS = 600_000;

const HUB_ID = /^\w[\w.-]*\/\w[\w.-]*(:[\w.-]+)?$/;

/** `id` is a hub id if it has that form, and otherwise a path. */
export function workerOptions(id: string, env: ModelVariables, threads: number): WorkerOptions {
  const cacheFolder = env.MODEL_CACHE_DIR ?? path.join(os.homedir(), ".cache", "soda", "models");
  return {
    source: HUB_ID.test(id) ? id : path.resolve(/* turbopackIgnore: true */ id),
    cacheFolder: path.resolve(/* turbopackIgnore: true */ cacheFolder),
    hubUrl: env.HF_ENDPOINT ?? "https://huggingface.co",
    threads,
  };
}
