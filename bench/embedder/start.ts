import { mkdirSync } from "node:fs";
import { batches } from "../harness/batches";
import { postJson } from "../harness/http";
import { startScript } from "../harness/service";

export type Embedder = {
  /** What an OpenAI client takes as its base URL. */
  baseUrl: string;
  /** Embeds ahead of time, in batches. */
  warm: (texts: string[]) => Promise<void>;
  /** When off, every text goes through the model. */
  setCaching: (on: boolean) => Promise<void>;
  /** Time spent in the model so far. */
  modelMs: () => Promise<number>;
  stop: () => Promise<void>;
};

export async function startEmbedder(cacheFolder: string): Promise<Embedder> {
  mkdirSync(cacheFolder, { recursive: true });
  const { url, stop } = await startScript(new URL("./serve.ts", import.meta.url), {
    CACHE_FOLDER: cacheFolder,
  });
  return {
    baseUrl: `${url}/v1`,
    warm: async (texts) => {
      for (const batch of batches(texts, 1000)) await postJson(`${url}/warm`, batch);
    },
    setCaching: (on) => postJson(`${url}/caching`, on),
    modelMs: () => postJson(`${url}/model-ms`, {}),
    stop,
  };
}
