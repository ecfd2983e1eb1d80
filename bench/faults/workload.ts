import { setTimeout as sleep } from "node:timers/promises";
import { between, byShare, pick, seededRandom } from "../harness/random";
import { ACTIONS, type Actor, addDataset } from "./actions";
import type { Caller } from "./caller";
import { isLive, type Ledger } from "./ledger";

const CLIENTS = 8;
const LONGEST_PAUSE_MS = 150;
const FATES = ["kept", "kept", "pruned", "pruned", "doomed", "doomed"] as const;
const MIX = byShare<keyof typeof ACTIONS>({
  append: 40,
  recall: 25,
  addFact: 8,
  deleteMessage: 8,
  forget: 8,
  endThread: 5,
  createThread: 4,
  deleteThread: 2,
});

/** Clients work on a few shared datasets until `until` ends. Each finishes its call, so the ledger is left with no doubt. */
export async function runClients(seed: number, caller: Caller, ledger: Ledger, until: Promise<void>): Promise<void> {
  let count = 0;
  let working = true;
  const actors = Array.from({ length: CLIENTS }, (_, client): Actor => {
    return { ...caller, ledger, random: seededRandom(seed * 100 + client), next: () => ++count };
  });
  for (const fate of FATES) addDataset(actors[0] as Actor, fate);

  async function work(actor: Actor): Promise<void> {
    while (working) {
      const dataset = pick(actor.random, ledger.datasets.filter(isLive));
      const action = pick(actor.random, MIX);
      if (dataset && action) await ACTIONS[action](actor, dataset);
      await sleep(between(actor.random, 0, LONGEST_PAUSE_MS));
    }
  }

  await Promise.all([...actors.map(work), until.finally(() => (working = false))]);
}
