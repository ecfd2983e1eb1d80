import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Bench } from "../harness/options";
import { pack } from "../peers/pack";
import type { Item, Peer, PeerMode } from "../peers/peer";
import { type Contents, preparePeer, startPeer } from "../peers/prepare";
import type { Subject } from "./score";

/** One ranking serves every budget, with results to spare for the largest. */
const RANKING_TOKENS = 2500;

/**
 * A reranker takes seconds a question, so each ranking is saved as it arrives, and the peer is
 * started only for a question that has none.
 */
export function askPeer(bench: Bench, mode: PeerMode, contents: Contents): Subject {
  const name = `${mode.name} ${contents.name}`.toLowerCase().replace(/\W+/g, "-");
  const file = join(bench.cacheFolder, `${name}.jsonl`);
  if (!bench.reuse.peers) rmSync(file, { force: true });
  const lines = readFileSync(file, { encoding: "utf8", flag: "a+" }).split("\n").filter(Boolean);
  const rankings = new Map<string, Item[]>(lines.map((line) => JSON.parse(line)));
  let peer: Peer | undefined;

  async function rankingFor(dataset: string, query: string): Promise<Item[]> {
    const key = `${dataset} ${query}`;
    const saved = rankings.get(key);
    if (saved) return saved;
    peer ??= await startPeer(bench, mode, await preparePeer(bench, mode, contents));
    const ranking = await peer.search(dataset, query, RANKING_TOKENS);
    rankings.set(key, ranking);
    appendFileSync(file, `${JSON.stringify([key, ranking])}\n`);
    return ranking;
  }

  return {
    ask: async (corpus, query, maxTokens) => pack(await rankingFor(corpus.name, query), maxTokens),
    stop: async () => peer?.stop(),
  };
}
