import type { Corpus } from "../data/corpus";
import { loadedDatabase } from "../harness/database";
import { type Bench, required } from "../harness/options";
import { type Extras, itemsOf, type Peer, type PeerMode } from "./peer";

/** What a database is loaded with. Its name tells it apart from every other. */
export type Contents = Extras & { name: string; corpora: Corpus[] };

export function startPeer(bench: Bench, mode: PeerMode, databaseUrl: string): Promise<Peer> {
  const peersFolder = required("peers", bench.peersFolder);
  return mode.start({ databaseUrl, embedder: bench.embedder, peersFolder });
}

/** Gives the URL of a database that the peer has loaded, one dataset for each corpus. */
export async function preparePeer(bench: Bench, mode: PeerMode, contents: Contents): Promise<string> {
  const { url } = await loadedDatabase({
    postgresUrl: required("postgres", bench.postgresUrl),
    name: `${mode.store}_${contents.name}`,
    reuse: bench.reuse.peers,
    load: async (databaseUrl) => {
      const peer = await startPeer(bench, mode, databaseUrl);
      for (const corpus of contents.corpora) await peer.load(corpus.name, itemsOf(corpus.conversations, contents));
      await peer.stop();
      return "loaded";
    },
  });
  return url;
}
