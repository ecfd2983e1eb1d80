import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveFetch } from "@/api/http/fetch-bridge";
import { MemorySoda } from "@/client";
import { boot, type Server } from "@/server/boot";
import { type Config, readConfig } from "@/server/config";
import { tellStory } from "./demo-story";

/** The environment chooses the models. Nothing else of it is used, so the demo cannot touch real data. */
function demoConfig(dataDir: string): Config {
  const unused = { DATABASE_URL: "", INNGEST_EVENT_KEY: "", INNGEST_SIGNING_KEY: "", MIGRATE_ON_START: "" };
  const config = readConfig({ ...process.env, ...unused, DATA_DIR: dataDir });
  // A story this short needs no vectors, and the default local embedder would have to be downloaded.
  return { ...config, EMBEDDING_MODEL: config.EMBEDDING_MODEL ?? "none", LOG_LEVEL: "error" };
}

async function run(server: Server): Promise<void> {
  const { models } = server.services;
  await models.ready();
  const memory = new MemorySoda({
    apiKey: server.firstAccess?.apiKey,
    fetch: (url, init) => serveFetch(server.handle, new Request(url, init)),
  });
  await tellStory(memory, models.language()?.name ?? null);
}

export async function demo(): Promise<void> {
  const dataDir = await mkdtemp(join(tmpdir(), "soda-demo-"));
  try {
    const server = await boot(demoConfig(dataDir));
    await run(server).finally(server.close);
  } finally {
    await rm(dataDir, { recursive: true });
  }
}
