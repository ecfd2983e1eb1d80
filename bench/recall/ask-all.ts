import type { Corpus, Question } from "../data/corpus";
import { type Score, Scorer } from "../data/evidence-recall";

/** A system that gives a block for a question. A corpus's questions come in order. */
export type Subject = {
  ask: (corpus: Corpus, question: Question) => Promise<string>;
  stop: () => Promise<void>;
};

export type Answer = Score & { question: Question; block: string };

export async function askAll(subject: Subject, corpora: Corpus[]): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const corpus of corpora) {
    const scorer = new Scorer(corpus);
    for (const question of corpus.questions) {
      const block = await subject.ask(corpus, question);
      answers.push({ ...scorer.score(question, block), question, block });
    }
  }
  await subject.stop();
  return answers;
}
