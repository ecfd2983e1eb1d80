// What metrics, tracing, webhooks and the masking of secrets add to a recall. See docs/measurements/timings.md.
import { parseArgs } from "node:util";
import { request } from "@/testing/request";
import { startTraceCollector } from "@/testing/trace-collector";
import { startWebhookReceiver } from "@/testing/webhook-receiver";
import { buildHaystack, loadMaterial } from "../data/haystack";
import { exitOnSignals } from "../harness/exit";
import { COMMON_FLAGS, countOf } from "../harness/options";
import { printTable } from "../harness/table";
import { spentBy } from "../import/watch-process";
import { loadCorpus, untilEmbedded } from "../soda/load";
import { LOCAL_EMBEDDER, type Soda, type SodaEnv, startSoda } from "../soda/start";
import { percentile, ratiosOf, timed } from "./timing";

const MESSAGES = 1000;
const SCRAPE_MS = 5000;
const METRICS_TOKEN = "benchmark";

const { values: flags } = parseArgs({
  options: {
    data: COMMON_FLAGS.data,
    postgres: COMMON_FLAGS.postgres,
    recalls: { type: "string", default: "1000" },
    "no-embedder": { type: "boolean" },
  },
});
const recalls = countOf("recalls", flags.recalls);
exitOnSignals();
const material = loadMaterial(flags.data);
const corpus = buildHaystack(material, MESSAGES);
const [collector, receiver] = [await startTraceCollector(), await startWebhookReceiver()];

interface Timed {
  name: string;
  soda: Soda;
  times: number[];
}

/** `path` is an operator's call within the project, which sets it up. */
async function start(name: string, env: SodaEnv, path: string, body: object): Promise<Timed> {
  const embedder = flags["no-embedder"] ? {} : LOCAL_EMBEDDER;
  const soda = await startSoda({ env: { ...embedder, ...env }, postgresUrl: flags.postgres });
  const { token } = (
    await request(soda.url, "POST /auth/login", { body: { username: "admin", password: soda.password } })
  ).json;
  const [project] = (await request(soda.url, "GET /dashboard/projects", { token })).json.projects;
  const { status, text } = await request(soda.url, path.replace(" ", ` /dashboard/projects/${project.id}`), {
    token,
    body,
  });
  if (status >= 300) throw new Error(text);
  await loadCorpus(soda.client, corpus, { extract: false });
  await untilEmbedded(soda.client, corpus.name);
  return { name, soda, times: [] };
}

const startPlain = (name: string): Promise<Timed> =>
  start(name, {}, "PATCH /settings", { privacy: { maskSecrets: false } });
const on = { METRICS_TOKEN, OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, WEBHOOK_ALLOWED_NETWORKS: "127.0.0.1" };
const observed = await start("All on", on, "POST /webhooks", { url: receiver.url });
// Two servers that are alike show how much of a difference is chance.
const servers = [await startPlain("All off"), await startPlain("All off, again"), observed];
const scraping = setInterval(() => request(observed.soda.url, "GET /metrics", { token: METRICS_TOKEN }), SCRAPE_MS);

async function recallOnEach(from: number, rounds: number): Promise<void> {
  for (let round = from; round < from + rounds; round++) {
    const query = material.queries[round % material.queries.length];
    // Each goes first by turns, since the later ones find the processor's cache warm.
    const first = round % servers.length;
    for (const { soda, times } of [...servers.slice(first), ...servers.slice(0, first)]) {
      times.push(await timed(() => soda.client.recall({ dataset: corpus.name, query })));
    }
  }
}

// As many again come first, to warm each server up.
await recallOnEach(0, recalls);
const cpuMs = (soda: Soda): number => (spentBy(soda.pid)?.cpuSeconds ?? Number.NaN) * 1000;
const cpuBefore = servers.map(({ soda }) => cpuMs(soda));
for (const { times } of servers) times.length = 0;
await recallOnEach(recalls, recalls);
clearInterval(scraping);
if (collector.exports.length === 0) throw new Error("The collector got no spans.");
printTable(
  `Recall over HTTP, among ${MESSAGES} messages`,
  ["Server", "p50 / p95 ms", "Ratio", "Server's CPU ms a recall"],
  servers.map(({ name, soda, times }, at) => [
    name,
    [50, 95].map((percent) => percentile(times, percent).toFixed(2)).join(" / "),
    ratiosOf(times, servers[0]?.times ?? []),
    ((cpuMs(soda) - Number(cpuBefore[at])) / recalls).toFixed(2),
  ]),
);
await Promise.all(servers.map(({ soda }) => soda.stop()));
await Promise.all([collector.close(), receiver.close()]);
