import { mkdtemp, rm } from "node:fs/promises";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { runSoda } from "@/testing/launch-server";
import { withSql } from "../harness/database";
import { required } from "../harness/options";
import { printTable } from "../harness/table";
import { type Soda, startSoda } from "../soda/start";
import { writeChatFile } from "./chat-file";
import { spentBy, spentUntil } from "./watch-process";

const { values: flags } = parseArgs({
  options: {
    postgres: { type: "string" },
    sizes: { type: "string", default: "10000,100000" },
    "per-thread": { type: "string", default: "50" },
    /** With the dataset that is being imported, the server's memory includes recall's index of it. */
    "recall-from": { type: "string", default: "imported" },
  },
});
const postgresUrl = required("postgres", flags.postgres);
const RECALL_PAUSE_MS = 100;

/** The time of each recall until `ended`. Any failure ends the benchmark. */
async function recallUntil({ client }: Soda, ended: Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  for (let running = true; running; ) {
    const began = performance.now();
    await client.recall({ dataset: flags["recall-from"], query: "What did I say of the badelmi?" });
    times.push(performance.now() - began);
    running = await Promise.race([ended.then(() => false), setTimeout(RECALL_PAUSE_MS, true)]);
  }
  return times.sort((a, b) => a - b);
}

/** Zero unless Postgres is on this machine. */
async function postgresCpuSeconds(databaseUrl: string): Promise<number> {
  const backends = await withSql(
    databaseUrl,
    (sql) => sql`select pid from pg_stat_activity where datname = current_database() and application_name = 'soda'`,
  );
  return backends.reduce((sum, { pid }) => sum + (spentBy(pid)?.cpuSeconds ?? 0), 0);
}

/** One `soda import`, from its start to its exit, into a fresh server with no models. */
async function measure(folder: string, messages: number): Promise<{ seconds: number; row: string[] }> {
  await writeChatFile(join(folder, "chat.jsonl"), messages, Number(flags["per-thread"]));
  const soda = await startSoda({ env: {}, postgresUrl });
  try {
    await soda.client.addFacts("other", [{ predicate: "likes", object: "badelmi" }]);
    const databaseUrl = soda.database.DATABASE_URL ?? "";
    const before = { server: spentBy(soda.pid)?.cpuSeconds ?? 0, postgres: await postgresCpuSeconds(databaseUrl) };
    const began = performance.now();
    const env = { MEMORY_SODA_BASE_URL: soda.url, MEMORY_SODA_API_KEY: soda.apiKey };
    const command = runSoda(["import", "chat.jsonl", "--dataset", "imported"], folder, env);
    const ended = command.exited.then(() => (performance.now() - began) / 1000);
    const [seconds, used, recalls] = await Promise.all([
      ended,
      spentUntil(command.pid, ended),
      recallUntil(soda, ended),
    ]);
    if (!command.output().includes(`Imported ${messages.toLocaleString("en")} messages`))
      throw new Error(command.output());

    const server = spentBy(soda.pid) ?? { cpuSeconds: 0, peakMb: 0 };
    const cpu = [
      used.cpuSeconds,
      server.cpuSeconds - before.server,
      (await postgresCpuSeconds(databaseUrl)) - before.postgres,
    ];
    const recallMs = [recalls[recalls.length >> 1], recalls.at(-1)].map((ms) => ms?.toFixed(0));
    const row = [
      messages.toLocaleString("en"),
      seconds.toFixed(1),
      Math.round(messages / seconds).toLocaleString("en"),
      cpu.map((each) => each.toFixed(1)).join(" / "),
      [used.peakMb, server.peakMb].map((mb) => mb.toFixed(0)).join(" / "),
      `${recallMs.join(" / ")} (${recalls.length})`,
    ];
    return { seconds, row };
  } finally {
    await soda.stop();
  }
}

const folder = await mkdtemp(join(tmpdir(), "soda-bench-import-"));
const runs = [];
try {
  for (const size of flags.sizes.split(",")) runs.push(await measure(folder, Number(size)));
} finally {
  await rm(folder, { recursive: true });
}
printTable(
  `soda import, ${flags["per-thread"]} messages a thread, at a load average of ${loadavg()[0]?.toFixed(1)}`,
  [
    "Messages",
    "Seconds",
    "A second",
    "CPU s: command / server / Postgres",
    "Peak MB: command / server",
    "Recall ms: median / worst (calls)",
  ],
  runs.map(({ row }) => row),
);
console.log(
  `\nThe largest took ${((runs.at(-1)?.seconds ?? 0) / (runs[0]?.seconds ?? 1)).toFixed(1)} times as long as the smallest.`,
);
