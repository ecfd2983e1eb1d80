import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startModelServer } from "@/testing/model-server";
import { wordVector } from "@/testing/scripted-models";
import { everydayScript } from "../harness/everyday-script";
import { required } from "../harness/options";
import { startOwnPostgres } from "../harness/own-postgres";
import { LOCAL_EMBEDDER, type Soda, startSoda } from "../soda/start";

type Flags = { "postgres-bin"?: string; cache: string };

export interface Configured {
  soda: Soda;
  /** The most that it may keep resident, with its models' processes. */
  limitMb: number;
  stop(): Promise<void>;
}

/** One hash of the whole text, so that the scripted embedder takes little of the server's CPU. */
function anyVector(text: string, dimensions?: number): number[] {
  return wordVector(text.replace(/\W/g, ""), dimensions);
}

/** The whole pipeline runs, on a scripted model and embedder behind Gemini's API. */
async function postgres(flags: Flags): Promise<Configured> {
  const database = await startOwnPostgres(required("postgres-bin", flags["postgres-bin"]));
  const model = await startModelServer({
    reply: everydayScript,
    embed: (texts, size) => texts.map((text) => anyVector(text, size)),
  });
  const forgetting = setInterval(() => [model.calls.splice(0), model.requests.splice(0)], 1000);
  const soda = await startSoda({ env: { ...model.googleEnv, EMBEDDING_MODEL: "", DATABASE_URL: database.url } });
  async function stop(): Promise<void> {
    clearInterval(forgetting);
    await soda.stop();
    await Promise.all([model.close(), database.remove()]);
  }
  return { soda, limitMb: 500, stop };
}

/** What `npm start` gives with no settings: the local embedder, and no language model. */
async function embedded(flags: Flags): Promise<Configured> {
  const soda = await startSoda({ env: { ...LOCAL_EMBEDDER, MODEL_CACHE_DIR: join(flags.cache, "models") } });
  await soda.client.turn({ dataset: "first", messages: [{ role: "user", content: "Has the embedder loaded?" }] });
  while ((await soda.client.getEmbeddingProgress()).embedded === 0) await sleep(200);
  return { soda, limitMb: 1200, stop: soda.stop };
}

export const CONFIGURATIONS = { postgres, embedded };
