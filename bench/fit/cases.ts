import { defaultSettings } from "@/contract/settings/settings";
import type { RankingModel } from "@/memory/core/ranking-model";
import { DatasetIndex } from "@/memory/index/dataset-index";
import type { Request } from "@/memory/recall/compose";
import { scaled } from "@/memory/recall/query/embed-query";
import { queryTexts } from "@/memory/recall/query/query-texts";
import { recallFilterOf, type Tail } from "@/memory/recall/view/recall-filter";
import type { Conversation, Corpus, Question, Turn } from "../data/corpus";
import { between, pick, type Random, seededRandom } from "../harness/random";
import { addTurn, buildIndex, type VectorOf } from "./build-index";
import type { Vectors } from "./vectors";

/** What `turn` leaves in the prompt, by default. */
const MESSAGE_LIMIT = 20;

/** One question, and the index as it stands when that is asked. It is valid until the next case is taken. */
export type Case = { question: Question; index: DatasetIndex; texts: string[]; tail?: Tail };

function textsOf({ text }: Question, earlier: Turn[] = []): string[] {
  return queryTexts(
    text,
    earlier.map(({ role, text: content }) => ({ role, content })),
  );
}

/** A corpus's questions as the benchmark asks them, and then any others. */
export function* casesOf(
  corpus: Corpus,
  vectorOf: VectorOf,
  { facts = false, others = [] as Question[] },
): Generator<Case> {
  const isLive = corpus.questions.some(({ turnId }) => turnId);
  const index = isLive ? new DatasetIndex(null) : buildIndex(corpus.conversations, vectorOf, { facts });
  const live = new Map(corpus.questions.map((question) => [question.turnId, question]));
  for (const conversation of isLive ? corpus.conversations : []) {
    for (const [position, turn] of conversation.turns.entries()) {
      addTurn(index, conversation, position, vectorOf);
      const question = live.get(turn.id);
      const tail = {
        threadId: conversation.id,
        fromSequence: Math.max(0, position + 1 - MESSAGE_LIMIT) + 1,
        except: [],
      };
      if (question) yield { question, index, texts: textsOf(question, conversation.turns.slice(0, position)), tail };
    }
  }
  for (const question of [...(isLive ? [] : corpus.questions), ...others]) {
    yield { question, index, texts: textsOf(question, question.earlier) };
  }
}

/** A few turns in a row, from the user's. */
function excerpt(conversation: Conversation, around: number, random: Random): Conversation {
  let from = Math.max(0, around - between(random, 0, 2));
  if (conversation.turns[from]?.role === "assistant") from = Math.max(0, from - 1);
  const turns = conversation.turns.slice(from, around + 1 + between(random, 0, 3));
  return { ...conversation, id: `${conversation.id}/${around}`, turns, observations: [] };
}

/** Most real datasets are far smaller than the public ones. This asks each question of its evidence and a few other turns. */
export function* smallCasesOf({ conversations }: Corpus, questions: Question[], vectorOf: VectorOf): Generator<Case> {
  const random = seededRandom(questions.length + 1);
  const places = new Map(conversations.flatMap((each) => each.turns.map(({ id }, at) => [id, { each, at }] as const)));
  for (const question of questions) {
    const needed = question.evidence.flatMap(({ turnIds }) => places.get(turnIds[0] ?? "") ?? []);
    const others = Array.from({ length: Math.round(1.5 ** between(random, 0, 7)) }, () => {
      const each = pick(random, conversations) as Conversation;
      return { each, at: between(random, 0, each.turns.length - 1) };
    });
    const taken = new Set<Turn>();
    const excerpts = [...needed, ...others].map(({ each, at }) => {
      const part = excerpt(each, at, random);
      return { ...part, turns: part.turns.filter((turn) => !taken.has(turn) && taken.add(turn)) };
    });
    const index = buildIndex(
      excerpts.filter(({ turns }) => turns.length > 0),
      vectorOf,
    );
    yield { question, index, texts: textsOf(question, question.earlier) };
  }
}

/** A recall with no options, on default settings. */
export function requestOf(
  { texts, tail }: Pick<Case, "texts" | "tail">,
  vectors: Vectors | null,
  model?: RankingModel,
): Request {
  const settings = defaultSettings;
  return {
    readings: texts.map((text) => ({ text, vector: vectors && scaled(text, vectors.of(text), vectors.scale) })),
    filter: recallFilterOf({}, { settings, now: new Date(), tail }),
    options: {},
    settings,
    model,
  };
}

/** Every query that the corpus's cases embed. */
export function queriesOf({ conversations, questions }: Corpus): string[] {
  const before = new Map(
    conversations.flatMap(({ turns }) => turns.map(({ id }, at) => [id, () => turns.slice(0, at)])),
  );
  return questions.flatMap((question) => textsOf(question, question.earlier ?? before.get(question.turnId ?? "")?.()));
}
