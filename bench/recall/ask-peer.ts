import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createScratchDatabase } from "@/testing/test-database";
import { type Corpus, isLive, type Question } from "../data/corpus";
import { type Bench, required } from "../harness/options";
import { pack } from "../peers/pack";
import { type Item, itemsOf, type Peer, type PeerMode } from "../peers/peer";
import { type Contents, preparePeer, startPeer } from "../peers/prepare";
import type { Subject } from "./ask-all";

/** One ranking serves every budget up to 2,000 tokens, with results to spare. */
const RANKING_TOKENS = 2500;

type Searcher = { search: (corpus: Corpus, question: Question) => Promise<Item[]>; stop: () => Promise<void> };

/** Each ranking is saved as it arrives, and the peer is started only for a question that has none. */
export function askPeer(bench: Bench, mode: PeerMode, contents: Contents, maxTokens: number): Subject {
  const name = `${mode.name} ${contents.name}`.toLowerCase().replace(/\W+/g, "-");
  const file = join(bench.cacheFolder, `${name}.jsonl`);
  if (!bench.reuse.peers) rmSync(file, { force: true });
  const lines = readFileSync(file, { encoding: "utf8", flag: "a+" }).split("\n").filter(Boolean);
  const rankings = new Map<string, Item[]>(lines.map((line) => JSON.parse(line)));
  let searcher: Searcher | undefined;

  async function rankingFor(corpus: Corpus, question: Question): Promise<Item[]> {
    const key = `${corpus.name} ${question.turnId ?? queryOf(question)}`;
    const saved = rankings.get(key);
    if (saved) return saved;
    searcher ??= await (contents.corpora.some(isLive) ? startEmpty : startLoaded)(bench, mode, contents);
    const ranking = await searcher.search(corpus, question);
    rankings.set(key, ranking);
    appendFileSync(file, `${JSON.stringify([key, ranking])}\n`);
    return ranking;
  }

  return {
    ask: async (corpus, question) => pack(await rankingFor(corpus, question), maxTokens),
    stop: async () => searcher?.stop(),
  };
}

/** A follow-up such as "Yes, go ahead" names nothing, so a peer is given the turns before it too. */
function queryOf({ earlier = [], text }: Question): string {
  return [...earlier.map((turn) => turn.text), text].join("\n");
}

function search(peer: Peer, corpus: Corpus, question: Question): Promise<Item[]> {
  return peer.search(corpus.name, queryOf(question), RANKING_TOKENS);
}

async function startLoaded(bench: Bench, mode: PeerMode, contents: Contents): Promise<Searcher> {
  const peer = await startPeer(bench, mode, await preparePeer(bench, mode, contents));
  return { search: (corpus, question) => search(peer, corpus, question), stop: peer.stop };
}

/** Before each request, stores the conversations that came before its own. That one is in the prompt already. */
async function startEmpty(bench: Bench, mode: PeerMode, contents: Contents): Promise<Searcher> {
  const database = await createScratchDatabase(required("postgres", bench.postgresUrl));
  const peer = await startPeer(bench, mode, database.url);
  const stored = new Map<Corpus, number>();
  return {
    search: async (corpus, question) => {
      const own = corpus.conversations.findIndex(({ turns }) => turns.some((turn) => turn.id === question.turnId));
      const past = own === -1 ? corpus.conversations.length : own;
      await peer.load(corpus.name, itemsOf(corpus.conversations.slice(stored.get(corpus) ?? 0, past), contents));
      stored.set(corpus, past);
      return search(peer, corpus, question);
    },
    stop: async () => {
      await peer.stop();
      await database.drop();
    },
  };
}
