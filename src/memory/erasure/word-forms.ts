import { groupBy } from "@/contract/group-by";
import { foldWord, UNSPACED_SCRIPTS, wordsOf } from "@/memory/core/text/keywords";
import { IRREGULAR_WORDS, termsOf } from "@/memory/facts/claims/terms";
import { tokenRank } from "@/models/tokens";

/** A word in its sentence, with what tells a name from an everyday word. */
export interface Word {
  /** In lower case, without accents, and without an ending after an apostrophe. */
  text: string;
  /** Its English stem. Blank for a word that says nothing, such as "the". */
  term: string;
  /** Two words that share one may be forms of one word. */
  stems: string[];
  /** `initial` is a capital that the sentence's start explains. `unspaced` is a piece of Chinese, Japanese or the like. */
  case: "lower" | "capital" | "initial" | "none" | "unspaced";
  /** Whether only a space or a hyphen parts it from the word before. */
  isJoined: boolean;
  isEnglish: boolean;
  /** Whether it was written with "'s". */
  isOwner: boolean;
}

const LETTERS =
  /\d{1,3}(?:[,.]\d{3})+(?!\d)|[\p{L}\p{N}\p{M}]+(?:['’][\p{L}\p{M}]+)*(?:\+\+|#)?|\p{Extended_Pictographic}/gu;
const UNSPACED = new RegExp(`[${UNSPACED_SCRIPTS}]`, "u");
const ENGLISH =
  /\bI\b(?:'| (?:am|have|had|like|love|work|live|met)\b)|\b(?:[Tt]he|and|is|are|with|you|have|this|that|was|for|of|it|has)\b/;
/** As in "l'Italie", and in "Anna's" and "İstanbul'da". */
const ELIDED = /^(?:[cdjlmnst]|qu|dell|all|nell)'(?=\p{L}{3})|(?<=\p{L}{3})'\p{L}+$/gu;

/** English pairs that the stemmer keeps apart: pregnant and pregnancy, epilepsy and epileptic, dyslexia and dyslexic. */
const DERIVED = /(?<=[a-z]{5})(?:an(?:t|cy)|(?<=p)(?:sy|tic)|(?<=[xmn])i[ac])$/;

/** Case and number endings, without accents: Slavic, Baltic, Finnic, Hungarian, Turkish and Germanic. */
const LATIN_ENDINGS = (
  "a e i u y s n en er es ie em om ou ej ia iu ii ach ami ow owi ovi ove oje oj as is os ai ui " +
  "ssa sta lla lta lle ksi in an iin aan issa ista illa ilta ille ban ben nak nek val vel on ra re rol tol " +
  "da de ta te dan den lar ler"
).split(" ");
const CYRILLIC_ENDINGS =
  "а я у ю е ы и і о ь ои еи ии ыи ия ию ие ая ую ое ые ою ею ом ем ым им ых их ах ях ам ям ов ев ами ями ого ому ові ата ът".split(
    " ",
  );
const GREEK_ENDINGS = "α ο η ι ε ας ος ης ες ου ων οι ους".split(" ");
const INDIC_ENDINGS = "ों ें े ी ा ियों ियां".split(" ");
const ENDINGS = new Set([
  ...LATIN_ENDINGS,
  ...CYRILLIC_ENDINGS,
  ...GREEK_ENDINGS,
  ...INDIC_ENDINGS,
  "ي",
  "ات",
  "ים",
  "ות",
]);
const LONGEST_ENDING = 4;
/** Arabic and Hebrew write "and", "in", "to" and "the" as the start of the next word. */
const JOINED_PREFIX = /^(?:[وف]?(?:[بك]?ال|لل|[بل])|و|ו?(?:[בלמש]?ה|[בלמ])|ו)(?=.{3})/u;

/** The word without each ending that it may have. An ending can change the stem's end: Praha, Praze; Павел, Павла. */
function inflectedStems(text: string): string[] {
  const shortest = /^[a-z]/.test(text) ? 4 : 3;
  const stems = [text, text.replace(JOINED_PREFIX, "")];
  for (let cut = 1; cut <= LONGEST_ENDING && text.length - cut >= shortest; cut++) {
    if (ENDINGS.has(text.slice(-cut))) stems.push(text.slice(0, -cut));
  }
  return stems.map(
    (stem) =>
      `~${stem
        .replace(/(?<=.{3})(?:kk|dz|[kghcz])$/, "k")
        .replace(/(?<=.{3})[кгхцз]$/, "к")
        .replace(/(?<=.{3})[ео](?=[клнц]$)/, "")}`,
  );
}

function caseOf(written: string, isFirst: boolean): Word["case"] {
  if (/\p{Lu}/u.test(written)) return isFirst && !/.\p{Lu}/u.test(written) ? "initial" : "capital";
  return /\p{Ll}/u.test(written) ? "lower" : "none";
}

/** The words in a run of letters: one, or many in a script without spaces. */
function wordsOfRun(written: string, isEnglish: boolean): Pick<Word, "text" | "term" | "stems">[] {
  return wordsOf(written.replace(/[,.]/g, "")).map((folded) => {
    const text = folded.replace(ELIDED, "");
    const term = termsOf(text)[0] ?? "";
    // English inflects little, and other languages' endings would make "Julian" a form of "Julia".
    const inflects = !UNSPACED.test(text) && !(isEnglish && /^[a-z\d]/.test(text));
    const derived = DERIVED.test(text) && written === folded ? [`=${text.replace(DERIVED, "")}`] : [];
    return { text, term, stems: term === "" ? [] : [term, ...derived, ...(inflects ? inflectedStems(text) : [])] };
  });
}

/** Runs of letters that were read before. A search of a whole dataset meets the same few thousand again and again. */
export type KnownRuns = Map<string, ReturnType<typeof wordsOfRun>>;
const MOST_KNOWN_RUNS = 20_000;

export function wordsIn(sentence: string, known: KnownRuns = new Map()): Word[] {
  const isEnglish = ENGLISH.test(sentence);
  const words: Word[] = [];
  let end = 0;
  for (const { 0: written, index } of sentence.matchAll(LETTERS)) {
    const isJoined = end > 0 && index === end + 1 && " -".includes(sentence.charAt(end));
    const shape = caseOf(written, end === 0);
    const isOwner = /['’]s$/.test(written);
    end = index + written.length;
    const key = isEnglish ? written : ` ${written}`;
    const run = known.get(key) ?? wordsOfRun(written, isEnglish);
    if (known.size < MOST_KNOWN_RUNS) known.set(key, run);
    for (const { text, term, stems } of run) {
      words.push({ text, term, stems, case: UNSPACED.test(text) ? "unspaced" : shape, isJoined, isEnglish, isOwner });
    }
  }
  return words;
}

const IRREGULAR_BY_TERM = groupBy(IRREGULAR_WORDS, (word) => termsOf(word)[0]);
/** What stemming may have put at a stem's end: "happy" gives "happi", "dying" gives "die", and "Praha" gives "prak". */
const REWRITTEN_END = /(?<=^[dlt])ie$|[eiklyклнц]$/;
/** A pattern of more is no quicker than reading the words. */
const MOST_STEMS = 200;

/**
 * A quick test, which every text passes that has a word with one of these stems. Few others do, so it spares a search
 * from reading the words of most sentences. For "happi" and "go" it looks for "happ", "go" and "went".
 */
export function mayHaveStem(stems: string[]): (text: string) => boolean {
  if (stems.length > MOST_STEMS) return () => true;
  const patterns = stems.flatMap((stem) => {
    const [opening = ""] = stem.replace(/^[~=]/, "").split(/['+#]/);
    const written = opening
      .replace(REWRITTEN_END, "")
      .replace(/\d(?=\d)/g, "$&[,.]?")
      .replace(/[σς]/g, "[σς]");
    return [written, ...(IRREGULAR_BY_TERM.get(stem) ?? [])];
  });
  const pattern = new RegExp([...new Set(patterns)].join("|"));
  return (text) => pattern.test(foldWord(text));
}

export function isFormOf(word: Word, other: Word): boolean {
  return word.stems.some((stem) => other.stems.includes(stem));
}

/**
 * Whether a name is also an everyday word, as "Apple" and "Rose" are, and "Paris" is not. The tokenizer's vocabulary
 * serves as the dictionary: it holds the commonest words of many languages, the most frequent first.
 */
export function isEverydayWord(text: string): boolean {
  const rank = tokenRank(` ${text}`);
  const asName = tokenRank(` ${text.charAt(0).toUpperCase()}${text.slice(1)}`);
  return rank < Infinity && (hasPlural(text) || rank < 2 * asName);
}

export function hasPlural(text: string): boolean {
  return tokenRank(` ${text}s`) < Infinity;
}

/** What an English word that ends in "s" may be without it: "glasses" gives "glasse" and "glass". */
function basesOf(text: string): string[] {
  if (!/[^su']s$/.test(text) || /^(?:sometimes|always|perhaps|afterwards|nowadays|besides|its|this)$/.test(text))
    return [];
  return [text.slice(0, -1), text.replace(/es$/, ""), text.replace(/ies$/, "y")].filter((base) => base !== text);
}

function isKnown(text: string): boolean {
  return tokenRank(` ${text}`) < Infinity;
}

export function isPlural(text: string): boolean {
  return isKnown(text) && basesOf(text).some(isKnown);
}

/** Whether a word in "s" also has a form in "ing", as "pays" has and "glasses" has not. */
export function mayBeVerb(text: string): boolean {
  return basesOf(text).some((base) =>
    [base, base.replace(/e$/, ""), base + base.at(-1)].some((stem) => isKnown(`${stem}ing`)),
  );
}

/** Past this place in the vocabulary come words such as "lupus", which few sentences hold by chance. */
const RARE_RANK = 100_000;

export function isRareWord(text: string): boolean {
  return tokenRank(` ${text}`) > RARE_RANK;
}
