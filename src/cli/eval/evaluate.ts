import { appendFile, readFile } from "node:fs/promises";
import { SodaError } from "@/contract/errors";
import { readConfig } from "@/server/config";
import { allCases, type ListedCase } from "./cases/all-cases";
import { details, report, type Scored } from "./report";
import { type CaseResult, caseResult } from "./result";
import { runCase } from "./run-case";
import { score } from "./score";
import { openScratchSoda } from "./scratch-soda";

export interface EvalOptions {
  model?: string;
  half: ListedCase["half"] | "both";
  kind?: string;
  limit?: string;
  log?: string;
  show?: boolean;
}

function chooseCases({ half, kind, limit }: EvalOptions): ListedCase[] {
  const kinds = new Set(allCases.map((item) => item.kind));
  if (kind !== undefined && !kinds.has(kind)) {
    throw new SodaError("invalid", `--kind must be one of ${[...kinds].join(", ")}.`);
  }
  if (limit !== undefined && !/^[1-9]\d*$/.test(limit)) {
    throw new SodaError("invalid", "--limit must be a whole number from 1.");
  }
  return allCases
    .filter((item) => (half === "both" || item.half === half) && (!kind || item.kind === kind))
    .slice(0, limit ? Number(limit) : undefined);
}

async function readLog(file: string): Promise<CaseResult[]> {
  try {
    const lines = (await readFile(file, { encoding: "utf8", flag: "a+" })).split("\n");
    return lines.filter(Boolean).map((line) => caseResult.parse(JSON.parse(line)));
  } catch {
    throw new SodaError(
      "invalid",
      `--log must name a new file that can be written, or a log of soda eval. ${file} is neither.`,
    );
  }
}

/** `soda eval`. Progress goes to stderr and the table to stdout. */
export async function evaluate(options: EvalOptions): Promise<void> {
  const cases = chooseCases(options);
  const logged = options.log ? await readLog(options.log) : [];
  const soda = await openScratchSoda(readConfig({ ...process.env, MODEL: options.model ?? process.env.MODEL }));
  const scored: Scored[] = [];
  try {
    for (const labels of cases) {
      console.error(`${scored.length + 1}/${cases.length} ${labels.kind}: ${labels.name}`);
      const known = logged.find(({ model, name }) => model === soda.model && name === labels.name);
      const result = known ?? (await runCase(soda, labels));
      if (options.log && !known) await appendFile(options.log, `${JSON.stringify(result)}\n`);
      const item = { labels, result, score: score(labels, result.facts) };
      scored.push(item);
      if (options.show) for (const line of details(item)) console.error(line);
    }
  } finally {
    await soda.close();
  }
  const which = options.half === "both" ? "both halves" : `the ${options.half} half`;
  const heading = `${soda.model} (embedder: ${soda.embedder}), on ${cases.length} model-labelled cases from ${which}`;
  console.log(["", heading, "", ...report(scored)].join("\n"));
}
