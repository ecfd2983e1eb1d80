// Evidence recall through HTTP. See docs/benchmarks.md.
import { parseArgs } from "node:util";
import { z } from "zod";
import type { Corpus } from "../data/corpus";
import { loadLocomo } from "../data/load-locomo";
import { loadLongMemEval } from "../data/load-longmemeval";
import { COMMON_FLAGS, listOf, openBench } from "../harness/options";
import { chosenSystems } from "../peers/modes";
import { LOCAL_EMBEDDER } from "../soda/start";
import { askPeer } from "./ask-peer";
import { askSoda } from "./ask-soda";
import { HEADLINE_BUDGET, printRecall, type Row } from "./report";
import { type Subject, scoreQuestions } from "./score";

const SETS = [
  { name: "locomo", title: "LoCoMo", load: loadLocomo, facts: false },
  { name: "locomo-facts", title: "LoCoMo with its observations replayed as facts", load: loadLocomo, facts: true },
  { name: "longmemeval", title: "LongMemEval", load: loadLongMemEval, facts: false },
];
const SET_NAMES = SETS.map((set) => set.name);
const USUAL_PEERS = "mem0,hindsight,hindsight-rerank,plan";

const { values: flags } = parseArgs({
  options: {
    ...COMMON_FLAGS,
    sets: { type: "string", default: SET_NAMES.join() },
    every: { type: "string", default: "1" },
    quick: { type: "boolean", default: false },
  },
});
const sets = listOf("sets", flags.sets, SET_NAMES);
const { soda, modes } = chosenSystems(flags, USUAL_PEERS);
const budgets = flags.quick ? [HEADLINE_BUDGET] : [Number.POSITIVE_INFINITY, 500, HEADLINE_BUDGET, 2000];
const every = z.int().positive().parse(Number(flags.every));
const bench = await openBench(flags);

function sampled(corpus: Corpus): Corpus {
  return { ...corpus, questions: corpus.questions.filter((_, position) => position % every === 0) };
}

async function measure(name: string, subject: Subject, corpora: Corpus[], tried: number[]): Promise<Row> {
  console.error(`Asking ${name}.`);
  const byBudget: Row["byBudget"] = new Map();
  for (const budget of tried) byBudget.set(budget, await scoreQuestions(subject, corpora, budget));
  await subject.stop();
  return { name, byBudget };
}

for (const { name, title, load, facts } of SETS.filter((set) => sets.includes(set.name))) {
  const corpora = load(bench.dataFolder).map(sampled);
  const contents = { name, corpora, facts };
  const rows: { soda: Row[]; peers: Row[] } = { soda: [], peers: [] };
  if (soda && !facts) {
    rows.soda.push(await measure("Soda, no model at all", await askSoda(bench, {}, contents), corpora, budgets));
  }
  if (soda) {
    rows.soda.push(
      await measure("Soda, local embedder", await askSoda(bench, LOCAL_EMBEDDER, contents), corpora, budgets),
    );
  }
  for (const mode of modes) {
    rows.peers.push(await measure(mode.name, askPeer(bench, mode, contents), corpora, budgets.filter(Number.isFinite)));
  }
  printRecall(title, budgets, rows, rows.soda.at(-1));
}
await bench.embedder.stop();
