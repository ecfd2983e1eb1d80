import { groupBy } from "@/contract/group-by";
import { oneLine } from "@/contract/text";
import { factText, tripleText } from "@/memory/facts/claims/wording";
import type { Expectation } from "./case";
import type { ListedCase } from "./cases/all-cases";
import type { Life } from "./life";
import type { CaseResult, Cost } from "./result";
import type { LifeResult } from "./run-life";
import type { Score, Verdict } from "./score";
import type { LifeScore } from "./score-life";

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

function total<Item>(cases: Item[], amountOf: (scored: Item) => number): number {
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
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0)));
  return rows.map((cells) =>
    cells
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** What the run cost, and why episodes failed. */
function costs(results: Cost[]): string[] {
  const episodes = total(results, (result) => result.episodes);
  const mean = (field: Exclude<keyof Cost, "errors">): number => total(results, (result) => result[field]) / episodes;
  const input = `${Math.round(mean("inputTokens"))} tokens in (${Math.round(mean("uncachedTokens"))} that cannot be cached)`;
  const cpu = mean("cpuMs") > 0 ? ` (${(mean("cpuMs") / 1000).toFixed(1)} s of CPU)` : "";
  const time = `${(mean("ms") / 1000).toFixed(1)} s${cpu}`;
  const errors = groupBy(
    results.flatMap((result) => result.errors),
    (error) => error,
  );
  return [
    `An episode: ${mean("calls").toFixed(2)} calls, ${input}, ${Math.round(mean("outputTokens"))} out, ${time}.`,
    ...[...errors].map(([error, times]) => `Failed ${times.length}×: ${error}`),
  ];
}

/** The table, by kind and in all. */
export function report(cases: Scored[]): string[] {
  const kinds = [...groupBy(cases, ({ labels }) => labels.kind)].map(([kind, ofKind]) => row(kind, ofKind));
  const facts = cases.flatMap(({ result }) => result.facts);
  return [
    ...aligned([HEADINGS, ...kinds, row("all", cases)]),
    "",
    `Stored facts with a true quote: ${facts.filter(({ quoted }) => quoted).length} of ${facts.length}.`,
    ...costs(cases.map(({ result }) => result)),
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

export interface ScoredLife {
  life: Life;
  result: LifeResult;
  score: LifeScore;
}

const LIFE_HEADINGS = [
  "life",
  "expected held",
  "outdated current",
  "wrongly retired",
  "unforeseen",
  "questions",
  "answered before",
  "after",
];

function lifeRow(label: string, lives: ScoredLife[]): string[] {
  const count = (listOf: (scored: ScoredLife) => unknown[]): number => total(lives, (each) => listOf(each).length);
  const expected = count(({ life }) => life.current);
  return [
    label,
    share(expected - count(({ score }) => score.missed), expected),
    share(
      count(({ score }) => score.stale),
      count(({ life }) => life.outdated),
    ),
    count(({ score }) => score.wronglyRetired),
    count(({ score }) => score.unforeseen),
    count(({ life }) => life.questions),
    count(({ score }) => score.before.filter(Boolean)),
    count(({ score }) => score.after.filter(Boolean)),
  ].map(String);
}

export function reportLives(lives: ScoredLife[]): string[] {
  const rows = lives.map((scored) => lifeRow(`${scored.life.name} (${scored.life.language})`, [scored]));
  return [...aligned([LIFE_HEADINGS, ...rows, lifeRow("all", lives)]), "", ...costs(lives.map(({ result }) => result))];
}

/** A life's facts and faults, and each block that does not answer its question. */
export function lifeDetails({ life, result, score }: ScoredLife): string[] {
  const facts = result.facts.map((fact) => {
    const dates = `${fact.validAt.slice(0, 10)} – ${fact.validUntil?.slice(0, 10) ?? ""}`.trim();
    const note = [fact.invalidAt && "superseded", score.unforeseen.includes(fact) && "unforeseen"].filter(Boolean);
    return oneLine(`${fact.kind}: ${tripleText(fact)} (${[dates, ...note].join(", ")}) ${fact.text ?? ""}`);
  });
  const missed = score.missed.map(
    (label) => `${score.wronglyRetired.includes(label) ? "RETIRED" : "MISSED"}: ${label.fact}`,
  );
  const unanswered = life.questions.flatMap(({ ask }, index) => {
    const block = (result.after[index]?.context ?? "").split("\n").filter(Boolean);
    const before = score.before[index] ? ", though it was before" : "";
    return score.after[index] ? [] : [`UNANSWERED${before}: ${ask}`, ...block.map((line) => `    ${line}`)];
  });
  const lines = [...facts, ...missed, ...score.stale.map(({ fact }) => `STALE: ${fact}`), ...unanswered];
  return [life.name, ...lines.map((line) => `    ${line}`)];
}
