import { groupBy } from "@/contract/group-by";
import { oneLine } from "@/contract/text";
import { factText } from "@/memory/facts/claims/wording";
import type { Expectation } from "./case";
import type { ListedCase } from "./cases/all-cases";
import type { CaseResult } from "./result";
import type { Score, Verdict } from "./score";

export interface Scored {
  labels: ListedCase;
  result: CaseResult;
  score: Score;
}

const HEADINGS = [
  "kind",
  "cases",
  "precision",
  "recall",
  "stale left",
  "forbidden",
  "wrongly retired",
  "failed episodes",
];

function total(cases: Scored[], amountOf: (scored: Scored) => number): number {
  return cases.reduce((sum, scored) => sum + amountOf(scored), 0);
}

function share(part: number, whole: number): string {
  return whole === 0 ? "-" : `${(part / whole).toFixed(2)} (${part}/${whole})`;
}

function row(label: string, cases: Scored[]): string[] {
  const verdicts = cases.flatMap(({ score }) => score.verdicts).filter((verdict) => verdict !== "not held");
  const counted = (wanted: Verdict): number => verdicts.filter((verdict) => verdict === wanted).length;
  const wanted = total(cases, ({ labels }) => labels.must?.length ?? 0);
  const missed = total(cases, ({ score }) => score.missed.length);
  const failed = total(cases, ({ result }) => result.errors.length);
  return [
    label,
    cases.length,
    share(counted("right"), verdicts.length),
    share(wanted - missed, wanted),
    counted("stale"),
    counted("forbidden"),
    total(cases, ({ score }) => score.wronglyRetired),
    `${failed}/${total(cases, ({ result }) => result.episodes)}`,
  ].map(String);
}

function aligned(rows: string[][]): string[] {
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0)));
  return rows.map((cells) =>
    cells
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

function costs(cases: Scored[]): string {
  const episodes = total(cases, ({ result }) => result.episodes);
  const mean = (field: "calls" | "inputTokens" | "outputTokens" | "ms" | "cpuMs"): number =>
    total(cases, ({ result }) => result[field]) / episodes;
  const tokens = `${Math.round(mean("inputTokens"))} tokens in, ${Math.round(mean("outputTokens"))} out`;
  const cpu = mean("cpuMs") > 0 ? ` (${(mean("cpuMs") / 1000).toFixed(1)} s of CPU)` : "";
  return `An episode: ${mean("calls").toFixed(1)} calls, ${tokens}, ${(mean("ms") / 1000).toFixed(1)} s${cpu}.`;
}

/** The table, by kind and in all, then what the run cost and why episodes failed. */
export function report(cases: Scored[]): string[] {
  const kinds = [...groupBy(cases, ({ labels }) => labels.kind)].map(([kind, ofKind]) => row(kind, ofKind));
  const facts = cases.flatMap(({ result }) => result.facts);
  const errors = groupBy(
    cases.flatMap(({ result }) => result.errors),
    (error) => error,
  );
  return [
    ...aligned([HEADINGS, ...kinds, row("all", cases)]),
    "",
    costs(cases),
    `Stored facts with a true quote: ${facts.filter(({ quoted }) => quoted).length} of ${facts.length}.`,
    ...[...errors].map(([error, times]) => `Failed ${times.length}×: ${error}`),
  ];
}

function describe({ about, words, sign, from }: Expectation): string {
  return [about, sign === "denied" && "not", ...words, from && `from ${from}`].filter(Boolean).join(" ");
}

/** Every fact of one case with its verdict, for whoever wants to check the scoring. */
export function details({ result, score }: Scored): string[] {
  const facts = result.facts.map((fact, index) => {
    const dates = `${fact.validAt.slice(0, 10)} – ${fact.validUntil?.slice(0, 10) ?? ""}`;
    return `${score.verdicts[index]}: ${oneLine(factText(fact))} (${dates.trim()})`;
  });
  const missed = score.missed.map((item) => `missed: ${describe(item)}`);
  return [...facts, ...missed, ...result.errors.map((error) => `failed: ${error}`)].map((line) => `    ${line}`);
}
