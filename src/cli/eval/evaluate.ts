import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { SodaError } from "@/contract/errors";
import { readConfig } from "@/server/config";
import { packageRoot } from "@/server/package-root";
import { allCases, type ListedCase } from "./cases/all-cases";
import { type Life, readLives } from "./life";
import { readLines } from "./replies";
import { details, lifeDetails, report, reportLives, type Scored, type ScoredLife } from "./report";
import { caseResult } from "./result";
import { runCase } from "./run-case";
import { askForSummaries, runLife } from "./run-life";
import { score } from "./score";
import { scoreLife } from "./score-life";
import { openScratchSoda, type ScratchSoda } from "./scratch-soda";

export interface EvalOptions {
  model?: string;
  half: ListedCase["half"] | "both";
  kind?: string;
  limit?: string;
  log?: string;
  /** True for those that come with Soda. */
  lives?: string | true;
  replies?: string;
  prompts?: string;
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

async function evaluateCases(
  soda: ScratchSoda,
  cases: ListedCase[],
  options: EvalOptions,
): Promise<[string, string[]]> {
  const logged = options.log ? await readLines(options.log, caseResult, "--log") : [];
  const scored: Scored[] = [];
  for (const labels of cases) {
    console.error(`${scored.length + 1}/${cases.length} ${labels.kind}: ${labels.name}`);
    const known = logged.find(({ model, name }) => model === soda.model.name && name === labels.name);
    const result = known ?? (await runCase(soda, labels));
    if (options.log && !known) await appendFile(options.log, `${JSON.stringify(result)}\n`);
    const item = { labels, result, score: score(labels, result.facts) };
    scored.push(item);
    if (options.show) for (const line of details(item)) console.error(line);
  }
  const which = options.half === "both" ? "both halves" : `the ${options.half} half`;
  return [`${cases.length} model-labelled cases from ${which}`, report(scored)];
}

async function evaluateLives(soda: ScratchSoda, lives: Life[], options: EvalOptions): Promise<[string, string[]]> {
  async function run(life: Life): Promise<ScoredLife> {
    const result = await runLife(soda, life);
    const scored = { life, result, score: scoreLife(life, result) };
    console.error(options.show ? lifeDetails(scored).join("\n") : life.name);
    return scored;
  }

  const scored: ScoredLife[] = [];
  if (options.prompts) {
    // Whoever answers the files works in rounds, so every prompt that can be known is written at once.
    const summaries = Promise.all(lives.map((life) => askForSummaries(soda, life)));
    scored.push(...(await Promise.all([Promise.all(lives.map(run)), summaries]))[0]);
  } else {
    for (const life of lives) scored.push(await run(life));
  }
  return [`${lives.length} lives`, reportLives(scored)];
}

async function chooseLives({ lives, half, kind, limit, log }: EvalOptions): Promise<Life[]> {
  if (kind !== undefined || log !== undefined) {
    throw new SodaError("invalid", "--kind and --log are for cases. To resume a run of lives, use --replies.");
  }
  const halves = half === "both" ? ["tuning", "reported"] : [half];
  const paths =
    typeof lives === "string" ? [lives] : halves.map((each) => join(packageRoot(), "src/cli/eval/lives", each));
  return (await Promise.all(paths.map(readLives))).flat().slice(0, limit ? Number(limit) : undefined);
}

/** `soda eval`. Progress goes to stderr and the table to stdout. */
export async function evaluate(options: EvalOptions): Promise<void> {
  const cases = chooseCases(options);
  const lives = options.lives ? await chooseLives(options) : null;
  if (options.prompts && options.model) throw new SodaError("invalid", "Give --model or --prompts, but not both.");
  const MODEL = options.prompts ? "none" : (options.model ?? process.env.MODEL);
  const soda = await openScratchSoda(readConfig({ ...process.env, MODEL }), options);
  const running = lives ? evaluateLives(soda, lives, options) : evaluateCases(soda, cases, options);
  const [data, table] = await running.finally(soda.close);
  const heading = `${soda.model.name} (embedder: ${soda.services.models.embedder?.name ?? "none"}), on ${data}`;
  console.log(["", heading, "", ...table].join("\n"));
}
