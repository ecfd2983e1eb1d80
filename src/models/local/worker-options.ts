import { existsSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import type { ModelVariables } from "../variables";
import type { LoaderHooks } from "./keep-loaded";
import type { WorkerOptions } from "./protocol";

/** What a local model needs of the server. */
export interface LocalHost extends LoaderHooks {
  env: ModelVariables;
  /** The package's folder, from which workers are run. */
  root: string;
}

export const LOCAL_TIMEOUT_MS = 600_000;

/** `owner/model`. For a GGUF model, a quantisation (`:Q4_K_M`) or a file (`/model.gguf`) may follow. */
const HUB_ID = /^\w[\w.-]*\/\w[\w.-]*(:[\w.-]+|\/[\w./-]+\.gguf)?$/;

/** `id` is a hub id if it has that form and nothing on disk has that name. Otherwise it is a path. */
export function workerOptions(id: string, env: ModelVariables, threads: number): WorkerOptions {
  const cacheFolder = env.MODEL_CACHE_DIR ?? path.join(os.homedir(), ".cache", "soda", "models");
  return {
    source:
      HUB_ID.test(id) && !existsSync(/* turbopackIgnore: true */ id)
        ? id
        : path.resolve(/* turbopackIgnore: true */ id),
    cacheFolder: path.resolve(/* turbopackIgnore: true */ cacheFolder),
    hubUrl: env.HF_ENDPOINT ?? "https://huggingface.co",
    threads,
  };
}
