import { printTable } from "../harness/table";
import { meanOf, type QuestionScore } from "./score";

export const HEADLINE_BUDGET = 1000;

export type Row = { name: string; byBudget: Map<number, QuestionScore[]> };

/** `reference` is the Soda row that was given the same inputs and embedder as the peers. */
export function printRecall(
  title: string,
  budgets: number[],
  rows: { soda: Row[]; peers: Row[] },
  reference?: Row,
): void {
  const [first] = [...rows.soda, ...rows.peers];
  if (!first) return;
  const categories = [...new Set(headline(first).map((score) => score.category))].sort();
  const cells = (row: Row): string[] => [
    row.name,
    ...budgets.map((budget) => budgetCell(row, budget)),
    meanOf(headline(row), "wholeRecall").toFixed(3),
    ...categories.map((name) => recallOf(headline(row).filter((score) => score.category === name))),
  ];
  const missRatios = (peer: Row): string[] =>
    (["recall", "wholeRecall"] as const).map((measure) =>
      reference ? (missesOf(reference, measure) / missesOf(peer, measure)).toFixed(2) : "",
    );
  printTable(
    `${title}, ${headline(first).length} questions. Columns after the budgets are at ${HEADLINE_BUDGET} tokens.`,
    ["System", ...budgets.map(budgetName), "No passages", ...categories, "Soda's misses ÷ its", "With no passages"],
    [
      ...rows.soda.map((row) => [...cells(row), "", ""]),
      ...rows.peers.map((row) => [...cells(row), ...missRatios(row)]),
    ],
  );
}

function budgetName(budget: number): string {
  return Number.isFinite(budget) ? `${budget} tokens` : "Defaults (mean tokens)";
}

function budgetCell(row: Row, budget: number): string {
  const scores = row.byBudget.get(budget);
  if (!scores) return "";
  return Number.isFinite(budget) ? recallOf(scores) : `${recallOf(scores)} (${meanOf(scores, "tokens").toFixed(0)})`;
}

function headline(row: Row): QuestionScore[] {
  return row.byBudget.get(HEADLINE_BUDGET) ?? [];
}

function recallOf(scores: QuestionScore[]): string {
  return meanOf(scores, "recall").toFixed(3);
}

function missesOf(row: Row, measure: "recall" | "wholeRecall"): number {
  return 1 - meanOf(headline(row), measure);
}
