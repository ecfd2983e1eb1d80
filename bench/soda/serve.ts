import { serveNode } from "@/api/http/node-bridge";
import { MemorySoda } from "@/client";
import { projects } from "@/db/schema/projects";
import type { Services } from "@/memory/core/context";
import { boot } from "@/server/boot";
import { readConfig } from "@/server/config";
import { listen } from "@/server/listen";
import type { SodaEnv } from "./start";

export type ServedSoda = { client: MemorySoda; apiKey: string; services: Services; stop: () => Promise<void> };

/**
 * Boots Soda as `soda start` does, but in this process, so that a benchmark can reach its services.
 * Only a first boot makes a key, so a later one must be given it.
 */
export async function serveSoda(env: SodaEnv, knownKey = ""): Promise<ServedSoda> {
  const config = readConfig({ PORT: "0", LOG_LEVEL: "warn", EMBEDDING_MODEL: "none", ...env });
  const { http, port, drain } = await listen(config);
  const { services, handle, firstAccess, close } = await boot(config);
  http.on("request", (incoming, outgoing) => serveNode(handle, incoming, outgoing));
  await services.models.ready();
  // On a busy machine, a late vector would otherwise change the block.
  await services.db.update(projects).set({ settings: { semantic: { embedDeadlineMs: 60_000 } } });
  const apiKey = firstAccess?.apiKey ?? knownKey;
  return {
    client: new MemorySoda({ baseUrl: `http://127.0.0.1:${port}`, apiKey }),
    apiKey,
    services,
    stop: async () => {
      await drain();
      await close();
    },
  };
}
