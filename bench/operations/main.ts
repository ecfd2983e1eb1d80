// Every procedure through every interface, and every command, on small and large data. See docs/measurements/timings.md.
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { mem0Router } from "@/api/mem0/router";
import { procedures } from "@/api/procedure-list";
import { proceduresOf } from "@/api/trpc";
import { program } from "@/cli/commands";
import { longTermTools } from "@/contract/long-term-tools";
import { startModelServer } from "@/testing/model-server";
import { startWebhookReceiver } from "@/testing/webhook-receiver";
import { countOf, listOf } from "../harness/options";
import { printTable } from "../harness/table";
import { formatMs } from "../latency/timing";
import { COMMANDS, type Command, labelOf, timeCommands } from "./commands";
import { scriptedReply, seedText } from "./invent";
import { mem0Operations } from "./mem0-operations";
import { memoryReads, memoryWrites } from "./memory-operations";
import { operatorErasures, operatorOperations } from "./operator-operations";
import { isPastBound, printResults, type Results, rowFor } from "./report";
import { openSite } from "./site";
import { AT_LENGTH, BRIEFLY, runsOnce, timeOperation } from "./time-operation";

const { values: flags } = parseArgs({
  options: {
    postgres: { type: "string" },
    databases: { type: "string" },
    scale: { type: "string", default: "100" },
    seed: { type: "string", default: "1" },
    only: { type: "string", default: "" },
  },
});
const usual = flags.postgres ? "Postgres,Embedded" : "Embedded";
const databases = listOf("databases", flags.databases ?? usual, usual.split(","));
const [scale, seed] = [countOf("scale", flags.scale), countOf("seed", flags.seed)];
const only = new RegExp(flags.only);

// Reads come first, while the small dataset is still small.
const all = [...operatorOperations, ...memoryReads, ...mem0Operations, ...operatorErasures, ...memoryWrites];
const covered = new Set([
  ...all.flatMap(({ procedure, tool }) => [procedure, `the tool ${tool}`]),
  ...COMMANDS.map(({ line }) => `soda ${line.split(" ")[0]}`),
]);
const untimed = [
  ...procedures.map(({ name }) => name),
  ...proceduresOf(mem0Router).map(([name]) => name),
  ...Object.keys(longTermTools).map((name) => `the tool ${name}`),
  ...program.commands.map((command) => `soda ${command.name()}`),
].filter((name) => !covered.has(name));
if (untimed.length > 0) throw new Error(`Nothing in bench/operations times ${untimed.join(", ")}.`);

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
seedText(seed);
const model = await startModelServer({ reply: scriptedReply });
const receiver = await startWebhookReceiver();
const models = {
  ...model.openaiEnv,
  MODEL: "openai:scripted",
  MODEL_INPUT_TOKENS: "32000",
  EMBEDDING_MODEL: "openai:scripted",
};

const results: Results = all.filter(({ procedure }) => only.test(procedure)).map((operation) => [operation, []]);
const commands = COMMANDS.filter((command) => only.test(labelOf(command)));
const commandTimes: Map<Command, number>[][] = [];
const progress = (text: string): void => console.error(`${process.uptime().toFixed(0).padStart(4)} s  ${text}`);

const pairs = await Promise.all(
  databases.map((database) => {
    const postgres = database === "Postgres" ? String(flags.postgres) : null;
    return Promise.all([openSite(1, postgres, models, receiver.url), openSite(scale, postgres, models, receiver.url)]);
  }),
);
progress("The data is loaded.");
try {
  for (const [small, large] of pairs) {
    for (const [operation, onEach] of results) {
      let times = await timeOperation({ small, large }, operation, operation.isMain ? AT_LENGTH : BRIEFLY);
      // A few calls are enough to find a suspect, but not to accuse it.
      if (isPastBound(operation, times) && !operation.isMain && !runsOnce(operation))
        times = await timeOperation({ small, large }, operation, AT_LENGTH);
      onEach.push(times);
      progress(rowFor(operation, [times]).join("\t"));
    }
    const onData = commands.filter(({ needs }) => needs !== "nothing");
    const isFirst = commandTimes.length === 0;
    commandTimes.push([
      await timeCommands(small, isFirst ? commands : onData, seed),
      await timeCommands(large, onData, seed),
    ]);
    progress("The commands are timed.");
  }
} finally {
  await Promise.all(pairs.flat().map(({ server }) => server.stop()));
}
await Promise.all([model.close(), receiver.close()]);

printResults("All operations", databases, results);

const past = results.filter(([operation, onEach]) => onEach.some((times) => isPastBound(operation, times)));
const timedProcedures = new Set(results.map(([{ procedure }]) => procedure));
console.log(`
Summary

${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, load average ${loadavg()[0]}, seed ${seed}, ${process.uptime().toFixed(0)} s in all.
It timed ${results.length} operations of ${timedProcedures.size} procedures, and ${commands.length} command lines. Operations past a bound: ${past.length}.
Times are medians through tRPC, small → ${scale} times larger. REST and MCP are ratios to tRPC. Mem0's API has only REST.`);
printResults(
  "The main calls",
  databases,
  results.filter(([{ isMain }]) => isMain),
);
printResults("Past a bound", databases, past);
if (commands.length > 0)
  printTable(
    "Commands, each run once. One that reads no data has one time",
    ["Command", ...databases.map((name) => `${name} ms`)],
    commands.map((command) => [
      `\`${labelOf(command)}\``,
      ...commandTimes.map((sizes) =>
        sizes
          .flatMap((times) => times.get(command) ?? [])
          .map(formatMs)
          .join(" → "),
      ),
    ]),
  );
