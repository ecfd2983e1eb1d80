import { seededRandom, shuffled } from "../harness/random";
import type { Conversation, Corpus, Turn } from "./corpus";
import { loadLocomo } from "./load-locomo";
import { loadLongMemEval } from "./load-longmemeval";

/** What large datasets are recombined from. */
export type Material = {
  sentences: string[];
  /** Two people, so that each name is in half the items: the costly case for keyword search. */
  speakers: string[];
  /** Distinct real questions, about those two where they name anyone. */
  queries: string[];
};

const TURNS_PER_CONVERSATION = 50;
/** Short enough that no system cuts a turn, so that all hold the same number of items. */
const MAX_TURN_CHARS = 180;
const FIRST_DAY = Date.UTC(2022, 0, 1);
const SPAN_MS = 2 * 365 * 86_400_000;

export function loadMaterial(dataFolder: string): Material {
  const corpora = [...loadLocomo(dataFolder), ...loadLongMemEval(dataFolder)];
  const sentences = corpora
    .flatMap((corpus) => corpus.conversations)
    .flatMap((conversation) => conversation.turns)
    .flatMap((turn) => turn.text.split(/(?<=[.!?])\s+|\n+/))
    .filter((sentence) => /^[A-Z][^*#]{20,140}[.!?]$/.test(sentence));
  const speakers = corpora.slice(0, 1).flatMap(speakersOf);
  const queries = corpora.flatMap((corpus) => {
    const names = speakersOf(corpus);
    const rename = (word: string): string => speakers[names.indexOf(word)] ?? word;
    return corpus.questions.map((question) => question.text.replace(/\w+/g, rename));
  });
  return { sentences: [...new Set(sentences)], speakers, queries: shuffled([...new Set(queries)]) };
}

/** Distinct turns of two real sentences each, spread over two years. */
export function buildHaystack(material: Material, size: number, seed = 1): Corpus {
  const texts = distinctPairs(material.sentences, size, seededRandom(seed));
  const conversations: Conversation[] = [];
  for (let first = 0; first < size; first += TURNS_PER_CONVERSATION) {
    const turns = texts.slice(first, first + TURNS_PER_CONVERSATION).map((text, position): Turn => {
      const speaker = material.speakers[position % material.speakers.length];
      // The name leads the text, so that systems with and without a field for it store the same words.
      return { id: `t${first + position}`, role: "user", speaker, text: `${speaker}: ${text}` };
    });
    const startedAt = new Date(FIRST_DAY + Math.floor((SPAN_MS * first) / size));
    conversations.push({ id: `c${first}`, startedAt, turns, observations: [] });
  }
  return { name: `haystack-${size}-${seed}`, conversations, questions: [] };
}

function speakersOf(corpus: Corpus): string[] {
  const turns = corpus.conversations.flatMap((conversation) => conversation.turns);
  return [...new Set(turns.flatMap((turn) => turn.speaker ?? []))];
}

function distinctPairs(sentences: string[], count: number, random: () => number): string[] {
  const pick = (): string | undefined => sentences[Math.floor(random() * sentences.length)];
  const texts = new Set<string>();
  while (texts.size < count) {
    const text = `${pick()} ${pick()}`;
    if (text.length <= MAX_TURN_CHARS) texts.add(text);
  }
  return [...texts];
}
