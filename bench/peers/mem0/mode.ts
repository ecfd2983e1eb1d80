import { join } from "node:path";
import { startScript } from "../../harness/service";
import { frontedPeer, type PeerMode } from "../peer";

export function mem0Mode(name: string, options: { hnsw: boolean }): PeerMode {
  return {
    name,
    store: options.hnsw ? "mem0_hnsw" : "mem0",
    start: async ({ databaseUrl, embedder, peersFolder }) => {
      const folder = join(peersFolder, "mem0");
      const service = await startScript(new URL("./serve.ts", import.meta.url), {
        MEM0_TELEMETRY: "false",
        MEM0_DIR: folder,
        MEM0_FOLDER: folder,
        DATABASE_URL: databaseUrl,
        EMBEDDER_URL: embedder.baseUrl,
        HNSW: String(options.hnsw),
      });
      return frontedPeer(service, embedder);
    },
  };
}
