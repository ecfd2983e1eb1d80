import { withSql } from "../../harness/database";
import { startScript } from "../../harness/service";
import { frontedPeer, type PeerMode } from "../peer";
import { createSearchIndexes } from "./store";

/** Memory Soda's query plan, rebuilt from a description of it. None of this is its code. */
export function memorySodaMode(name: string, options: { indexed: boolean }): PeerMode {
  return {
    name,
    store: options.indexed ? "plan_indexed" : "plan",
    start: async ({ databaseUrl, embedder }) => {
      const service = await startScript(new URL("./serve.ts", import.meta.url), {
        DATABASE_URL: databaseUrl,
        EMBEDDER_URL: embedder.baseUrl,
        // The plan's column is vector(768). Zeros fill it, and leave every cosine as it was.
        COLUMN_DIMENSIONS: options.indexed ? "384" : "768",
      });
      const peer = frontedPeer(service, embedder);
      const load: typeof peer.load = async (dataset, items) => {
        await peer.load(dataset, items);
        if (options.indexed) await withSql(databaseUrl, createSearchIndexes);
      };
      return { ...peer, load };
    },
  };
}
