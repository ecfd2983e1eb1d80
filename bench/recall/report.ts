import { groupBy } from "@/contract/group-by";
import { INSTRUCTION_CATEGORY } from "../data/load-beam";
import { printTable } from "../harness/table";
import { percentile } from "../latency/timing";
import type { Answer } from "./ask-all";

export const SODA = "Soda";
/** The category of the unrelated requests that are added to a set's own. */
export const OFF_TOPIC = "off-topic";

export type Result = { set: string; system: string; answers: Answer[] };

type Measure = [name: string, of: (answers: Answer[]) => string];

const WHOLE_TURNS: Measure = ["whole turns only", (answers) => meanOf(answerable(answers), "wholeRecall").toFixed(3)];
const OTHER_TOPICS: Measure = [
  "other topics' preferences shown",
  (answers) => meanOf(answerable(answers), "unwanted").toFixed(3),
];

/** What each set shows besides its evidence recall. */
const MEASURES: Record<string, Measure[]> = {
  beam: [
    ["standing instructions", (answers) => meanOf(inCategory(answers, INSTRUCTION_CATEGORY), "recall").toFixed(3)],
    [
      "an old value without its update",
      (answers) =>
        tally(
          answers.filter(({ question }) => question.update),
          ({ outdated }) => outdated,
        ),
    ],
    WHOLE_TURNS,
  ],
  longmemeval: [WHOLE_TURNS],
  prefeval: [OTHER_TOPICS],
  "prefeval-alone": [OTHER_TOPICS],
  histories: [
    ["blocks that hold all that is needed", (answers) => byChat(answerable(answers), ({ recall }) => recall === 1)],
    [
      "blocks that hold an unrelated secret",
      (answers) =>
        byChat(
          answers.filter(({ question }) => question.unwanted),
          ({ unwanted }) => unwanted > 0,
        ),
    ],
  ],
};

export function summaryOf({ answers }: Result): string {
  const scored = answerable(answers);
  return `${meanOf(scored, "recall").toFixed(3)} (${meanOf(scored, "tokens").toFixed(0)})`;
}

export function printReport(results: Result[]): void {
  const systems = [...new Set(results.map((result) => result.system))];
  const sets = [...groupBy(results, (result) => result.set)];
  const cells = (ofSet: Result[], cell: (result: Result) => string): string[] =>
    systems.map((system) =>
      ofSet
        .filter((result) => result.system === system)
        .map(cell)
        .join(),
    );

  printTable(
    "Evidence recall, and the block's mean tokens",
    ["Set", "Questions", ...systems, "Soda's misses ÷ the best peer's"],
    sets.map(([set, ofSet]) => [
      set,
      String(answerable(ofSet[0]?.answers ?? []).length),
      ...cells(ofSet, summaryOf),
      missRatio(ofSet),
    ]),
  );
  printTable(
    "Other measures",
    ["Measure", ...systems],
    sets.flatMap(([set, ofSet]) =>
      (MEASURES[set] ?? []).map(([name, of]) => [`${set}: ${name}`, ...cells(ofSet, ({ answers }) => of(answers))]),
    ),
  );
  const together = systems.map((system) => {
    const answers = results.filter((result) => result.system === system).flatMap((result) => result.answers);
    return { set: "all", system, answers };
  });
  printTable(
    "Median tokens for an unrelated request",
    ["Set", ...systems],
    [...sets, ["all", together] as const]
      .map(([set, ofSet]) => [set, ...cells(ofSet, offTopicTokens)])
      .filter((row) => row.slice(1).some(Boolean)),
  );
}

export function printCategories(results: Result[]): void {
  for (const [set, ofSet] of groupBy(results, (result) => result.set)) {
    const categories = new Set(answerable(ofSet[0]?.answers ?? []).map(({ question }) => question.category));
    printTable(
      `${set}, by category`,
      ["Category", ...ofSet.map((result) => result.system)],
      [...categories].map((category) => [
        category,
        ...ofSet.map((result) => summaryOf({ ...result, answers: inCategory(result.answers, category) })),
      ]),
    );
  }
}

export function printBlocks({ system, answers }: Result): void {
  for (const { question, block, recall, unwanted, tokens } of answers) {
    const needs = question.evidence.map(({ text, turnIds }) => text ?? turnIds[0]);
    const lines = [
      `\n===== ${system}, ${question.chat}, ${question.category}, ${tokens} tokens`,
      ...(question.earlier ?? []).map(({ role, text }) => `${role}: ${text}`),
      `user: ${question.text}`,
      ...(recall < 1 ? [`INCOMPLETE. It needs: ${needs.join(" | ")}`] : []),
      ...(unwanted > 0 ? ["HOLDS UNWANTED TEXT."] : []),
    ];
    console.log([...lines, "-----", block].join("\n"));
  }
}

function missRatio(ofSet: Result[]): string {
  const misses = ({ answers }: Result): number => 1 - meanOf(answerable(answers), "recall");
  const soda = ofSet.find((result) => result.system === SODA);
  const peers = ofSet.filter((result) => !result.system.startsWith(SODA));
  if (!soda || peers.length === 0) return "";
  const fewest = Math.min(...peers.map(misses));
  return fewest > 0 ? (misses(soda) / fewest).toFixed(2) : "a peer has none";
}

function offTopicTokens({ answers }: Result): string {
  const sizes = inCategory(answers, OFF_TOPIC).map((answer) => answer.tokens);
  return sizes.length > 0 ? String(percentile(sizes, 50)) : "";
}

function byChat(answers: Answer[], counts: (answer: Answer) => boolean): string {
  const chats = [...groupBy(answers, ({ question }) => question.chat)];
  return chats.map(([chat, ofChat]) => `${tally(ofChat, counts)} (${chat.replace("history-", "")})`).join(", ");
}

function tally(answers: Answer[], counts: (answer: Answer) => boolean): string {
  return `${answers.filter(counts).length} of ${answers.length}`;
}

function answerable(answers: Answer[]): Answer[] {
  return answers.filter(({ question }) => question.evidence.length > 0);
}

function inCategory(answers: Answer[], category: string): Answer[] {
  return answers.filter(({ question }) => question.category === category);
}

function meanOf(answers: Answer[], field: "recall" | "wholeRecall" | "unwanted" | "tokens"): number {
  return answers.reduce((sum, answer) => sum + answer[field], 0) / answers.length;
}
