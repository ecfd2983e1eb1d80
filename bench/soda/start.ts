import { MemorySoda } from "@/client";
import { type LaunchedServer, launchServer } from "@/testing/launch-server";
import { EMBEDDING_MODEL } from "../embedder/model";
import type { Embedder } from "../embedder/start";
import { endOnExit } from "../harness/exit";

export type Soda = LaunchedServer & { client: MemorySoda };
export type SodaEnv = Record<string, string>;

export const LOCAL_EMBEDDER: SodaEnv = { EMBEDDING_MODEL: `local:${EMBEDDING_MODEL}` };

export function sharedEmbedder(embedder: Embedder): SodaEnv {
  return { EMBEDDING_MODEL: `openai:${EMBEDDING_MODEL}`, OPENAI_BASE_URL: embedder.baseUrl };
}

/** Starts `soda start`. Only a first boot prints a key, so a later one must be given it. */
export async function startSoda(options: { env: SodaEnv; postgresUrl?: string; apiKey?: string }): Promise<Soda> {
  const server = await launchServer({ env: options.env, postgres: options.postgresUrl ?? null });
  endOnExit(() => server.kill("SIGKILL"), server.exited);
  const apiKey = options.apiKey ?? server.apiKey;
  return { ...server, apiKey, client: new MemorySoda({ baseUrl: server.url, apiKey }) };
}
