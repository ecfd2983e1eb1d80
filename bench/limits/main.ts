import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { startModelServer } from "@/testing/model-server";
import { pipelineScript } from "@/testing/pipeline-script";
import { postJson } from "../harness/http";
import { printTable } from "../harness/table";
import { spentBy } from "../import/watch-process";
import { startSoda } from "../soda/start";
import { type Accepted, acceptedInputs, refusedInputs } from "./inputs";

const { values: flags } = parseArgs({
  options: {
    /** Without it, the embedded database. */
    postgres: { type: "string" },
    /** A pattern for the names of the inputs. */
    only: { type: "string", default: "" },
  },
});
// Exiting, unlike dying of a signal, runs the hook that stops the server.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
const SMALL_SHARE = 0.25;
const STAGES = ["write", "pipeline", "recall", "prepare"] as const;

const script = pipelineScript();
const model = await startModelServer({
  reply(call) {
    if (!call.schema) return "A summary.";
    return "summary" in (call.schema.properties ?? {}) ? { summary: "A summary.", keyLearnings: [] } : script(call);
  },
  embed: (texts) => texts.map((text) => [1, text.length, text.charCodeAt(0)]),
});
const soda = await startSoda({
  postgresUrl: flags.postgres,
  env: {
    ...model.openaiEnv,
    MODEL: "openai:scripted",
    MODEL_INPUT_TOKENS: "32000",
    EMBEDDING_MODEL: "openai:scripted",
    NODE_OPTIONS: "--max-old-space-size=512",
  },
});
const post = <Reply>(path: string, body: object): Promise<Reply> => postJson(soda.url + path, body, soda.apiKey);

/** The server's CPU time in milliseconds, which other work on the machine hardly changes. */
async function cpuMsOf(run: () => Promise<unknown>): Promise<number> {
  const spentMs = (): number => Number(spentBy(soda.pid)?.cpuSeconds) * 1000;
  const before = spentMs();
  await run();
  return spentMs() - before;
}

async function finishPipeline(threadId: string): Promise<void> {
  const { status } = await post<{ status: string }>(`/v1/threads/${threadId}/end`, { wait: true, timeoutMs: 300_000 });
  if (status !== "completed") throw new Error(`The episodes are ${status}.\n${soda.output().slice(-2000)}`);
  while ((await soda.client.trpc.getEmbeddingProgress.query({})).remaining > 0) await setTimeout(50);
}

/** CPU time for each stage, in a dataset of its own. The recall is its first, and so loads its index. */
async function runStages({ messages, facts, query = "Where do I live?" }: Accepted): Promise<number[]> {
  const { threadId, dataset } = await soda.client.createThread();
  const thread = `/v1/memory/working/threads/${threadId}`;
  const stages = {
    write: () =>
      facts
        ? post(`/v1/memory/semantic/datasets/${dataset}/facts`, { facts })
        : post(`${thread}/messages/batch`, { messages }),
    pipeline: () => finishPipeline(threadId),
    recall: () => post("/v1/memory/recall", { dataset, query }),
    prepare: () => post(`${thread}/prepare`, {}),
  };
  const times = [];
  for (const stage of STAGES) times.push(await cpuMsOf(stages[stage]));
  await soda.client.forgetDataset(dataset);
  model.calls.length = model.requests.length = 0;
  return times;
}

async function refusals(): Promise<string[][]> {
  const rows = [];
  for (const { name, path, body } of refusedInputs().filter(({ name }) => name.match(flags.only))) {
    const request = { method: "POST", headers: { authorization: `Bearer ${soda.apiKey}` }, body: Buffer.from(body) };
    const began = performance.now();
    let status = 0;
    const cpuMs = await cpuMsOf(async () => {
      const response = await fetch(soda.url + path, request);
      await response.text();
      status = response.status;
    });
    if (![400, 413].includes(status)) throw new Error(`${name} got ${status}.`);
    rows.push([name, ...[status, performance.now() - began, cpuMs].map((figure) => figure.toFixed(0))]);
  }
  return rows;
}

async function growth(): Promise<string[][]> {
  const rows = [];
  const sum = (times: number[]): number => times.reduce((total, ms) => total + ms);
  for (const [name, make] of Object.entries(acceptedInputs).filter(([name]) => name.match(flags.only))) {
    const small = await runStages(make(SMALL_SHARE));
    const full = await runStages(make(1));
    const cells = full.map((ms, stage) => `${small[stage]?.toFixed(0)} / ${ms.toFixed(0)}`);
    rows.push([name, ...cells, (sum(full) / sum(small)).toFixed(1)]);
    console.error(rows.at(-1)?.join(" | "));
  }
  return rows;
}

try {
  await runStages({ messages: [{ role: "user", content: "Warming up." }] });
  printTable("Past a limit, under a 512 MB heap", ["Input", "Status", "ms", "CPU ms"], await refusals());
  printTable(
    "Below the limits: CPU ms at a quarter of the size / at all of it",
    ["Input", ...STAGES, "Growth"],
    await growth(),
  );
  console.log(`\nThe server's peak resident memory was ${spentBy(soda.pid)?.peakMb.toFixed(0)} MB.`);
} finally {
  await soda.stop();
  await model.close();
}
