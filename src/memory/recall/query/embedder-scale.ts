import type { Call, Embedder } from "@/models/models";

// Embedders differ in what a cosine means: unrelated texts get 0.0 from one and 0.7 from another. One that cannot read
// a language gives all of its texts much the same vector. Both show in a few sentences that have nothing in common.

const QUESTIONS = [
  "Which train goes to the airport?",
  "How do I repot a fern?",
  "What did the referee decide?",
  "Can you fix this spreadsheet formula?",
];

/** English first. No two in a line are related, and none is related to a question. */
const STATEMENTS = [
  [
    "My cousin plays the trumpet in a brass band.",
    "The soup needs more salt.",
    "We painted the hallway green last spring.",
    "Whales can hold their breath for an hour.",
    "I lost my gloves at the library.",
  ],
  ["Meine Cousine spielt Trompete.", "Die Suppe ist nicht salzig genug.", "Wir haben den Flur grün gestrichen."],
  ["Mi prima toca la trompeta.", "A la sopa le falta sal.", "Pintamos el pasillo de verde."],
  ["Ma cousine joue de la trompette.", "La soupe manque de sel.", "Nous avons peint le couloir en vert."],
  ["Моя сестра играет на трубе.", "В супе не хватает соли.", "Мы покрасили коридор."],
  ["我的表妹会吹小号。", "这个汤不够咸。", "我们把走廊刷成了绿色。"],
  ["いとこはトランペットを吹きます。", "スープに塩が足りない。", "廊下を緑に塗りました。"],
  ["사촌은 트럼펫을 연주해요.", "국이 싱거워요.", "복도를 초록색으로 칠했어요."],
  ["ابنة عمي تعزف على البوق.", "الحساء يحتاج إلى ملح.", "طلينا الممر باللون الأخضر."],
  ["मेरी बहन तुरही बजाती है।", "सूप में नमक कम है।", "हमने गलियारा हरा रंगा।"],
];

export const SCALE_TEXTS = { queries: QUESTIONS, documents: STATEMENTS.flat() };

/** A language is unread if its unrelated sentences are this near to each other, where English ones are at 0. */
const ALIKE = 0.2;
/** A query is in such a language if it is this share of the way from unrelated to as near as they are. */
const IN_LANGUAGE = 0.5;
/** A scale must leave some room above it. */
const MAX_UNRELATED = 0.9;

export interface EmbedderScale {
  /** The cosine of a query and a text that have nothing to do with each other. */
  unrelated: number;
  /** For each language that the embedder cannot read, its sentences, and the mean cosine from which a query is in it. */
  unread: { vectors: Float32Array[]; from: number }[];
}

function cosine(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

function meanCosine(some: Float32Array[], others: Float32Array[]): number {
  const cosines = some.flatMap((a) => others.filter((b) => b !== a).map((b) => cosine(a, b)));
  return cosines.reduce((sum, each) => sum + each, 0) / cosines.length;
}

/** Takes the vectors of `SCALE_TEXTS`. */
export function scaleOf(queries: Float32Array[], documents: Float32Array[]): EmbedderScale {
  const left = [...documents];
  const [english = [], ...others] = STATEMENTS.map(({ length }) => left.splice(0, length));
  const unrelated = Math.min(MAX_UNRELATED, meanCosine(queries, english));
  const inEnglish = meanCosine(english, english);
  const unread = others.flatMap((vectors) => {
    const alike = (meanCosine(vectors, vectors) - inEnglish) / (1 - inEnglish);
    return alike >= ALIKE ? { vectors, from: unrelated + IN_LANGUAGE * alike * (1 - unrelated) } : [];
  });
  return { unrelated, unread };
}

export async function learnScale(embedder: Embedder, call: Call): Promise<EmbedderScale> {
  const { queries, documents } = SCALE_TEXTS;
  return scaleOf(
    ...(await Promise.all([embedder.embed(queries, "query", call), embedder.embed(documents, "document", call)])),
  );
}

/** Whether the embedder understood the query that it gave this vector. */
export function canRead({ unread }: EmbedderScale, vector: Float32Array): boolean {
  return unread.every(({ vectors, from }) => meanCosine([vector], vectors) < from);
}
