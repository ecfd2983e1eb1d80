import { listOf } from "../harness/options";
import { hindsightMode } from "./hindsight/mode";
import { mem0Mode } from "./mem0/mode";
import { memorySodaMode } from "./memory-soda/mode";
import type { PeerMode } from "./peer";

function rerankedHindsight(candidates: number): PeerMode {
  return hindsightMode(`Hindsight, reranking ${candidates}`, {
    budget: "mid",
    settings: {
      // Its default reranker, under the name that the model hub gives it today.
      RERANKER_LOCAL_MODEL: "cross-encoder/ms-marco-MiniLM-L6-v2",
      RERANKER_LOCAL_BUCKET_BATCHING: "true",
      RERANKER_MAX_CANDIDATES: String(candidates),
    },
  });
}

const noReranker = { RERANKER_PROVIDER: "rrf", ENABLE_RERANKING: "false" };

/** Every configuration of a peer that can be run, by the name that `--systems` takes. */
export const PEER_MODES: Record<string, PeerMode> = {
  mem0: mem0Mode("Mem0, exact search", { hnsw: false }),
  "mem0-hnsw": mem0Mode("Mem0, HNSW", { hnsw: true }),
  hindsight: hindsightMode("Hindsight, no reranker", { budget: "low", settings: noReranker }),
  "hindsight-lean": hindsightMode("Hindsight, vectors and keywords only", {
    budget: "low",
    settings: {
      ...noReranker,
      ENABLE_GRAPH_RETRIEVAL: "false",
      ENABLE_TEMPORAL_RETRIEVAL: "false",
    },
  }),
  "hindsight-rerank": rerankedHindsight(100),
  "hindsight-rerank-300": rerankedHindsight(300),
  plan: memorySodaMode("Memory Soda's plan, rebuilt", { indexed: false }),
  "plan-indexed": memorySodaMode("Memory Soda's plan, rebuilt with HNSW and GIN", { indexed: true }),
};

/** Reads `--systems`. Without it Soda runs, and the `usual` peers too if `--peers` says where they are. */
export function chosenSystems(
  flags: { systems?: string; peers?: string },
  usual: string,
): { soda: boolean; modes: PeerMode[] } {
  const names = flags.systems ?? (flags.peers ? `soda,${usual}` : "soda");
  const chosen = listOf("systems", names, ["soda", ...Object.keys(PEER_MODES)]);
  return { soda: chosen.includes("soda"), modes: chosen.flatMap((name) => PEER_MODES[name] ?? []) };
}
