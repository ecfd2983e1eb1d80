import { parseArgs } from "node:util";
import { openTestDatabase } from "@/testing/test-database";
import { COMMON_FLAGS, listOf } from "../harness/options";
import { printTable } from "../harness/table";
import { replay } from "./replay";
import { codingRun, tauBench } from "./runs";
import { measureScaling } from "./scaling";

const { values: flags } = parseArgs({
  options: {
    data: COMMON_FLAGS.data,
    postgres: COMMON_FLAGS.postgres,
    only: { type: "string", default: "tau-bench,coding,scaling" },
    windows: { type: "string", default: "8000,32000,128000" },
  },
});

const RUNS = { "tau-bench": () => tauBench(flags.data), coding: codingRun };
const parts = listOf("only", flags.only, [...Object.keys(RUNS), "scaling"]);

function percent(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}

async function replayAll(): Promise<void> {
  process.env.TEST_DATABASE_URL = flags.postgres ?? "";
  const { db, close } = await openTestDatabase();
  const rows: string[][] = [];
  for (const [name, load] of Object.entries(RUNS).filter(([run]) => parts.includes(run))) {
    const run = load();
    for (const window of flags.windows.split(",").map(Number)) {
      for (const summarise of [true, false]) {
        const result = await replay(db, run, window, summarise);
        const shares = [result.peak, result.sentTokens / result.wholeTokens, result.prefix];
        const counts = [result.steps, result.checkpoints, result.faults.length].map(String);
        const row = [name, String(window), summarise ? "scripted" : "none", ...counts, ...shares.map(percent)];
        rows.push(row);
        console.error(row.join("  "), ...result.faults.slice(0, 5));
        if (result.faults.length > 0) process.exitCode = 1;
      }
    }
  }
  await close();
  const measures = ["Largest prompt / budget", "Sent / whole history", "Repeated prefix"];
  printTable("Replays", ["Run", "Window", "Summariser", "Steps", "Checkpoints", "Faults", ...measures], rows);
}

if (parts.some((part) => part in RUNS)) await replayAll();
if (parts.includes("scaling")) await measureScaling(flags.postgres ?? null);
