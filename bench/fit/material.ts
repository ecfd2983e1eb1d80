import { fileURLToPath } from "node:url";
import type { Corpus, Question } from "../data/corpus";
import { historiesIn } from "../data/load-histories";
import { FOLDS, foldsOf, SETS } from "../data/sets";
import { seededRandom, shuffled } from "../harness/random";
import { textsToEmbed } from "./build-index";
import { type Case, casesOf, queriesOf, smallCasesOf } from "./cases";
import { type Example, exampleOf } from "./examples";
import { OTHER_REQUESTS } from "./other-requests";
import { loadVectors, type Vectors } from "./vectors";

/**
 * What each set counts for in the fit, in all, and the most questions that are taken from one of its corpora. Chats
 * between a user and an assistant count most, since they are what Soda is given. Where each thread has a subject of
 * its own, a candidate from a thread with no evidence is off the topic, and costs `offTopic` times as much.
 */
const SHARES: Record<string, { weight: number; questions?: number; offTopic?: number }> = {
  beam: { weight: 5 },
  realmem: { weight: 1 },
  prefeval: { weight: 1.5, offTopic: 4 },
  "prefeval-alone": { weight: 0.5, offTopic: 4, questions: 10 },
  longmemeval: { weight: 1.3, offTopic: 2 },
  "longmemeval-assistant": { weight: 0.4 },
  locomo: { weight: 4 },
  "locomo-facts": { weight: 0.3, questions: 20 },
  "xquad-en": { weight: 1, questions: 200 },
  "xquad-de": { weight: 0.3, questions: 60 },
  "xquad-es": { weight: 0.3, questions: 60 },
  "xquad-ru": { weight: 0.3, questions: 60 },
  "xquad-zh": { weight: 0.3, questions: 60 },
  histories: { weight: 0.7, offTopic: 2 },
  "own-histories": { weight: 3, offTopic: 2 },
};
/** As shares of a set's weight: its questions asked of small datasets, and requests that need none of it. */
const SMALL = 0.3;
const UNRELATED = 2;
/** The other histories of the benchmark are kept unseen. */
const FITTED_HISTORY = "history-ines";
/** For each set. */
const SMALL_CASES = 80;
const UNRELATED_CASES = 80;

export type Material = {
  sets: { name: string; facts?: boolean; corpora: Corpus[] }[];
  vectors: Vectors;
};

export async function loadMaterial(dataFolder: string, cacheFolder: string): Promise<Material> {
  const sets = SETS.filter(({ name }) => name in SHARES).map(({ name, facts, load }) => ({
    name,
    facts,
    corpora: load(dataFolder).filter((corpus) => name !== "histories" || corpus.name === FITTED_HISTORY),
  }));
  sets.push({
    name: "own-histories",
    facts: false,
    corpora: historiesIn(fileURLToPath(new URL("./histories", import.meta.url))),
  });
  const texts = [...OTHER_REQUESTS];
  for (const { corpora, facts } of sets) {
    for (const corpus of corpora) texts.push(...queriesOf(corpus), ...textsToEmbed(corpus, facts));
  }
  return { sets, vectors: await loadVectors(cacheFolder, texts) };
}

export function collectExamples({ sets, vectors }: Material): Example[] {
  const random = seededRandom(1);
  const trivia = sets.find(({ name }) => name === "xquad-en")?.corpora[0]?.questions.map(({ text }) => text) ?? [];

  return sets.flatMap(({ name, facts, corpora }) => {
    const { weight, questions: most, offTopic = 1 } = SHARES[name] as (typeof SHARES)[string];
    const folds = foldsOf(corpora);
    const groups = { whole: [], small: [], unrelated: [] } as Record<
      "whole" | "small" | "unrelated",
      Omit<Example, "weight">[]
    >;
    const isChat = !name.startsWith("xquad") && !facts && name !== "longmemeval-assistant";

    function add(group: keyof typeof groups, asked: Case): void {
      const { chat, category } = asked.question;
      for (const mode of [vectors, null]) {
        const example = exampleOf(asked, mode, offTopic, random);
        if (example)
          groups[category === "other" ? "unrelated" : group].push({
            ...example,
            fold: (name !== "own-histories" ? folds.get(chat) : undefined) ?? FOLDS,
          });
      }
    }

    for (const [at, whole] of corpora.entries()) {
      const corpus = { ...whole, questions: most ? shuffled(whole.questions).slice(0, most) : whole.questions };
      const count = Math.ceil(UNRELATED_CASES / corpora.length);
      const requests = shuffled([...OTHER_REQUESTS, ...shuffled(trivia, at + 1).slice(0, 20)], at + 1).slice(
        0,
        isChat ? count : 0,
      );
      const chat = corpora.length > 1 ? (corpus.questions[0]?.chat ?? "") : "";
      const others = requests.map((text): Question => ({ text, category: "other", chat, evidence: [] }));
      for (const asked of casesOf(corpus, vectors.of, { facts, others })) add("whole", asked);
      if (!isChat || name === "realmem") continue;
      const some = shuffled(corpus.questions).slice(0, Math.ceil(SMALL_CASES / corpora.length));
      for (const asked of smallCasesOf(corpus, [...some, ...others.slice(0, count / 2)], vectors.of))
        add("small", asked);
    }
    const shares = { whole: 1, small: SMALL, unrelated: UNRELATED };
    return Object.entries(groups).flatMap(([group, examples]) => {
      const each =
        (weight * shares[group as keyof typeof shares]) /
        examples.filter(({ network }) => network === "keywords").length;
      return examples.map((example) => ({ ...example, weight: each }));
    });
  });
}
