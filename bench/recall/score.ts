import type { Corpus } from "../data/corpus";
import { type Score, Scorer } from "../data/evidence-recall";

/** A loaded system. A budget of Infinity asks for its default settings. */
export type Subject = {
  ask: (corpus: Corpus, query: string, maxTokens: number) => Promise<string>;
  stop: () => Promise<void>;
};

export type QuestionScore = Score & { category: string };

export async function scoreQuestions(subject: Subject, corpora: Corpus[], maxTokens: number): Promise<QuestionScore[]> {
  const scores: QuestionScore[] = [];
  for (const corpus of corpora) {
    const scorer = new Scorer(corpus);
    for (const question of corpus.questions) {
      const block = await subject.ask(corpus, question.text, maxTokens);
      const score = scorer.score(question, block);
      scores.push({ ...score, category: question.category });
    }
  }
  return scores;
}

export function meanOf(scores: QuestionScore[], field: "recall" | "wholeRecall" | "tokens"): number {
  return scores.reduce((sum, score) => sum + score[field], 0) / scores.length;
}
