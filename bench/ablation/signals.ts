import type { DatasetIndex } from "@/memory/index/dataset-index";
import { WEIGHTS, type Weights } from "@/memory/recall/rank/weights";
import type { Corpus } from "../data/corpus";
import { Scorer } from "../data/evidence-recall";
import { printTable } from "../harness/table";
import { fillBlock, MAX_TOKENS } from "./ask";
import { buildIndex, type VectorOf } from "./build-index";

const NO_VECTORS: VectorOf = () => null;

const WITHOUT: Record<string, Partial<Weights>> = {
  "nothing (as shipped)": {},
  "related words": { relatives: 0 },
  "discounting small talk": { smallTalk: 0 },
  neighbours: { neighbours: 0 },
  "the thread's match": { thread: 0 },
  "the thread's opening": { opening: 0 },
  "discounting questions": { question: 0 },
  "the named speaker": { speaker: 0 },
  "the named period": { period: 0 },
  "facts as keys to their sources": { factKey: 0 },
  "facts standing for their sources": { restOfSource: 1 },
  "keeping updates": { updates: false },
};

const TUNED = ["vector", "neighbours", "thread", "opening", "speaker", "period"] as const;

type Trial = { changed: Partial<Weights>; scores: number[][] };
type Loaded = { corpus: Corpus; index: DatasetIndex; vectorOf: VectorOf };

function load(corpora: Corpus[], vectorOf: VectorOf, facts = false): Loaded[] {
  return corpora.map((corpus) => ({ corpus, index: buildIndex(corpus, vectorOf, { facts }), vectorOf }));
}

function scoresOf({ corpus, index, vectorOf }: Loaded, changed: Partial<Weights>): number[] {
  const scorer = new Scorer(corpus);
  const weights = { ...WEIGHTS, ...changed };
  return corpus.questions.map((question) => {
    const block = fillBlock(index, { text: question.text, vector: vectorOf(question.text), weights });
    return scorer.score(question, block.render()).recall;
  });
}

function mean(scores: number[]): number {
  return scores.reduce((sum, score) => sum + score, 0) / scores.length;
}

export function reportSignals(sets: { locomo: Corpus[]; longMemEval: Corpus[] }, vectorOf: VectorOf): void {
  const columns = {
    "LoCoMo, no model": load(sets.locomo, NO_VECTORS),
    "+ embedder": load(sets.locomo, vectorOf),
    "+ replayed facts": load(sets.locomo, vectorOf, true),
    "LongMemEval, no model": load(sets.longMemEval, NO_VECTORS),
    "+ embedder ": load(sets.longMemEval, vectorOf),
  };
  const rows = Object.entries(WITHOUT).map(([signal, changed]) => {
    const cells = Object.values(columns).map((all) => mean(all.flatMap((each) => scoresOf(each, changed))).toFixed(3));
    console.error(`Without ${signal}: ${cells.join(" ")}`);
    return [signal, ...cells];
  });
  printTable(`Evidence recall at ${MAX_TOKENS} tokens`, ["Without", ...Object.keys(columns)], rows);
}

/** For each conversation, picks each weight (halved, as shipped, or doubled) on the other four, and scores the fifth. */
export function reportHeldOut(locomo: Corpus[], vectorOf: VectorOf): void {
  const all = load(locomo, vectorOf);
  const trial = (changed: Partial<Weights>): Trial => ({ changed, scores: all.map((each) => scoresOf(each, changed)) });
  const asShipped = trial({});
  const trials = TUNED.map((name) => [asShipped, ...[0.5, 2].map((by) => trial({ [name]: WEIGHTS[name] * by }))]);
  const results = all.map((loaded, left) => {
    const onOthers = ({ scores }: Trial): number => mean(scores.toSpliced(left, 1).flat());
    const picks = trials.map((tried) => tried.reduce((best, next) => (onOthers(next) > onOthers(best) ? next : best)));
    const tuned = Object.assign({}, ...picks.map(({ changed }) => changed));
    return { name: loaded.corpus.name, shipped: asShipped.scores[left] ?? [], heldOut: scoresOf(loaded, tuned) };
  });
  const total = {
    name: "all",
    shipped: results.flatMap(({ shipped }) => shipped),
    heldOut: results.flatMap(({ heldOut }) => heldOut),
  };
  printTable(
    "LoCoMo with the embedder, leaving one conversation out",
    ["Conversation", "Weights as shipped", "Weights picked on the others"],
    [...results, total].map(({ name, shipped, heldOut }) => [name, mean(shipped).toFixed(3), mean(heldOut).toFixed(3)]),
  );
}
