// Fits recall's model on all the benchmark sets together, and once more without each fold of them.
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Network, RankingModel } from "@/memory/core/ranking-model";
import { SIGNAL_NAMES } from "@/memory/recall/ranking/signals";
import { FOLDS } from "../data/sets";
import { COMMON_FLAGS } from "../harness/options";
import { collectExamples, loadMaterial } from "./material";
import { train } from "./train";

const { values: flags } = parseArgs({ options: { data: COMMON_FLAGS.data, cache: COMMON_FLAGS.cache } });
const examples = collectExamples(await loadMaterial(flags.data, flags.cache));

function fitWithout(fold: number | null): RankingModel {
  const used = examples.filter((example) => example.fold !== fold);
  console.log(`Fitting on ${used.length} examples.`);
  const networkOf = (name: string): Network => train(used.filter(({ network }) => network === name));
  return { signals: SIGNAL_NAMES, keywords: networkOf("keywords"), vectors: networkOf("vectors") };
}

function save(path: string, value: unknown): void {
  writeFileSync(new URL(path, import.meta.url), `${JSON.stringify(value)}\n`);
}

save("../../src/memory/recall/ranking/weights.json", fitWithout(null));
save(
  "./held-out.json",
  Array.from({ length: FOLDS }, (_, fold) => fitWithout(fold)),
);
