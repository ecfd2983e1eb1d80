import { between, byShare, type Random, seededRandom, shuffled } from "../harness/random";
import type { Caller } from "./caller";
import type { Cluster } from "./cluster";
import type { EventFault } from "./faulty-inngest";
import type { ModelFault } from "./faulty-model";

const OUTAGES = {
  "instance killed": 3,
  "instance frozen": 1,
  "Postgres restarts": 1,
  "Postgres crashes": 1,
  "connections cut": 1,
};
const MODEL_FAULTS: ModelFault[] = ["model stalls", "model rate-limits", "model returns junk", "model is down"];
const EVENT_FAULTS: EventFault[] = ["events lost", "events doubled"];

type Outage = keyof typeof OUTAGES;

function cause(outage: Outage, cluster: Cluster, random: Random): Promise<void> {
  const instance = between(random, 0, 1);
  const ms = between(random, 100, 1500);
  if (outage === "instance killed") return cluster.kill(instance);
  if (outage === "instance frozen") return cluster.freeze(instance, ms);
  if (outage === "connections cut") return cluster.cutConnections();
  return cluster.postgres.restart(outage === "Postgres crashes" ? "crash" : "clean", ms);
}

/**
 * Outages follow one another in the seed's order, and before each, traps are set for model calls and events. The gaps
 * are counted in answered calls, so that a slow machine does no less work between them.
 */
export async function injectFaults(
  cluster: Cluster,
  { untilAnswered }: Caller,
  seed: number,
  onStrike: (fault: string) => void,
): Promise<void> {
  const { model, inngest } = cluster;
  const random = seededRandom(seed);
  const modelFaults = shuffled([...MODEL_FAULTS, ...MODEL_FAULTS], seed);
  await untilAnswered(50);
  for (const [turn, outage] of shuffled(byShare(OUTAGES), seed).entries()) {
    const modelFault = modelFaults[turn] as ModelFault;
    model.language.set(modelFault, between(random, 1, 3));
    if (random() < 0.3) model.embedder.set(modelFault, between(random, 1, 5));
    inngest?.events.set(EVENT_FAULTS[turn % 2] as EventFault, between(random, 5, 25));
    await untilAnswered(between(random, 30, 90));
    await cause(outage, cluster, random);
    onStrike(outage);
  }
  await untilAnswered(50);
  for (const traps of [model.language, model.embedder, inngest?.events]) traps?.clear();
}
