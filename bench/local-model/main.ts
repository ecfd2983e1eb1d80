import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { MemorySoda } from "@/client";
import { buildHaystack, loadMaterial } from "../data/haystack";
import { batches } from "../harness/batches";
import { COMMON_FLAGS, required } from "../harness/options";
import { printTable } from "../harness/table";
import { formatSpread, ratiosOf, timed } from "../latency/timing";
import { untilEmbedded } from "../soda/load";
import { LOCAL_EMBEDDER, startSoda } from "../soda/start";

const RECALLED = "recalled";
const BUSY = "busy";
const RECALLED_ITEMS = 1000;
const BACKLOG_ITEMS = 10_000;
const EPISODES = 100;
const WARM_UP = 50;
/** Between recalls, as between users' turns. It also lets the low-priority work have the CPU that it would have. */
const PAUSE_MS = 20;

const { values: flags } = parseArgs({
  options: {
    data: COMMON_FLAGS.data,
    postgres: COMMON_FLAGS.postgres,
    model: { type: "string" },
    recalls: { type: "string", default: "300" },
  },
});
const localModel = required("model", flags.model);
const recalls = Number(flags.recalls);
const material = loadMaterial(flags.data);
let asked = 0;

/** No query is asked twice, so each is embedded. */
async function measure(client: MemorySoda, count: number): Promise<{ times: number[]; degraded: number }> {
  const result = { times: [] as number[], degraded: 0 };
  while (result.times.length < count) {
    const query = `${material.queries[asked % material.queries.length]} ${asked++}`;
    const ms = await timed(async () => {
      if ((await client.recall({ dataset: RECALLED, query })).degraded.length > 0) result.degraded++;
    });
    result.times.push(ms);
    await sleep(PAUSE_MS);
  }
  return result;
}

/** In threads that never fall due by themselves, so that the language model stays idle until it is given work. */
async function store(client: MemorySoda, dataset: string, items: number): Promise<void> {
  const turns = buildHaystack(material, items).conversations.flatMap((conversation) => conversation.turns);
  for (const batch of batches(turns, 500)) {
    const { threadId } = await client.createThread({
      dataset,
      settings: { episodic: { autoEpisodeIntervalMs: null } },
    });
    await client.addMessages(
      threadId,
      batch.map(({ role, text }) => ({ role, content: text })),
    );
  }
}

/** Starts some background work, and gives a check that it is still going on. */
type Load = (client: MemorySoda) => Promise<() => Promise<boolean>>;

const embedding: Load = async (client) => {
  await store(client, BUSY, BACKLOG_ITEMS);
  return async () => (await client.recall({ dataset: BUSY, query: "anything" })).degraded.length > 0;
};

const extracting: Load = async (client) => {
  for (const content of material.sentences.slice(0, EPISODES)) {
    const { threadId } = await client.createThread({ dataset: BUSY });
    await client.addMessage(threadId, { role: "user", content });
    await client.endThread(threadId);
  }
  const episodes = async () => (await client.listEpisodes(BUSY, { status: "all", limit: EPISODES })).episodes;
  const hasRun = async (): Promise<boolean> =>
    (await episodes()).some(({ steps }) => steps.some(({ outputTokens }) => outputTokens > 0));
  while (!(await hasRun())) await sleep(1000);
  return async () => (await episodes()).some(({ status }) => status === "pending");
};

async function compare(label: string, model: string, load: Load): Promise<string[]> {
  const soda = await startSoda({ env: { ...LOCAL_EMBEDDER, MODEL: model }, postgresUrl: flags.postgres });
  try {
    await store(soda.client, RECALLED, RECALLED_ITEMS);
    await untilEmbedded(soda.client, RECALLED);
    await measure(soda.client, WARM_UP);
    const idle = await measure(soda.client, recalls);
    const isStillBusy = await load(soda.client);
    const busy = await measure(soda.client, recalls);
    if (!(await isStillBusy())) throw new Error("The work ended before the recalls did. Lower --recalls.");
    const spreads = [idle, busy].map(({ times }) => formatSpread(times));
    return [label, ...spreads, ratiosOf(busy.times, idle.times), `${idle.degraded} / ${busy.degraded}`];
  } finally {
    await soda.stop();
  }
}

const rows = [await compare("embeds a backlog", "none", embedding), await compare("extracts", localModel, extracting)];
printTable(
  `Recall over HTTP among ${RECALLED_ITEMS} items, ${recalls} times, on ${flags.postgres ? "Postgres" : "the embedded database"}`,
  ["While a local model", "idle ms, p50 / p95", "busy ms, p50 / p95", "busy / idle", "degraded, idle / busy"],
  rows,
);
