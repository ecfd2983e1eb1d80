import { type Conversation, type Corpus, DEFAULT_DATA_FOLDER, type Question, readJson } from "./corpus";

type RawQuestion = { question: string; answers: [{ answer_start: number }] };
type RawArticle = { title: string; paragraphs: { context: string; qas: RawQuestion[] }[] };

export const XQUAD_LANGUAGES: string[] = ["en", "de", "es", "ru", "zh"];

/** One corpus, with a conversation for each article and a user's message for each paragraph. */
export function loadXquad(language: string, dataFolder: string = DEFAULT_DATA_FOLDER): Corpus[] {
  const { data: articles } = readJson<{ data: RawArticle[] }>(dataFolder, "xquad", `${language}.json`);
  const conversations = articles.map(
    ({ title, paragraphs }, day): Conversation => ({
      id: title,
      startedAt: new Date(Date.UTC(2024, 0, 1 + day, 12)),
      turns: paragraphs.map(({ context }, position) => ({
        id: `${title}:${position + 1}`,
        role: "user",
        text: context,
      })),
      observations: [],
    }),
  );
  // Not Soda's own sentence splitter, so that a change to that cannot move the target.
  const segmenter = new Intl.Segmenter(language, { granularity: "sentence" });
  const questions = articles.flatMap(({ title, paragraphs }) =>
    paragraphs.flatMap(({ context, qas }, position) =>
      qas.map(({ question, answers: [answer] }): Question => {
        const sentence = segmenter.segment(context).containing(answer.answer_start)?.segment.trim();
        const evidence = [{ turnIds: [`${title}:${position + 1}`], text: sentence }];
        return { text: question, category: language, chat: title, evidence };
      }),
    ),
  );
  return [{ name: `xquad-${language}`, conversations, questions }];
}
