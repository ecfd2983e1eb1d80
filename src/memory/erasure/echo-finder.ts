import { addToGroup } from "@/contract/group-by";
import { languageOf } from "@/memory/core/text/languages";
import { type Stretch, sentencesOf } from "@/memory/core/text/sentences";
import { SENSITIVE, traitsOf } from "@/memory/core/text/traits/traits";
import { tokenRank } from "@/models/tokens";
import { isDistinctive } from "./mention-finder";
import { type KnownRuns, type Word, wordsIn } from "./word-forms";

// Which of the assistant's later sentences echo what a person said? For "I was diagnosed with epilepsy last year":
//
//   "Given your epilepsy, do not swim alone."    yes: a telling word, which nothing else in its thread accounts for
//   "Last year's model is cheaper."              no: only everyday words
//   "Epilepsy is common in dogs."                no, if the user has asked "Can dogs get epilepsy?" in that thread
//
// In another thread the assistant may have come upon the word by itself, so there it must follow a word such as "your".

/** Ranks in the tokenizer's vocabulary. "Cancer" is rarer than the first, and "gout" than the second. */
const UNCOMMON_RANK = 10_000;
const RARE_RANK = 50_000;
const ABOUT_THE_USER =
  /(?<!\p{L})(?:your|you(?:['’](?:re|ve)| are| were| have| had| said| told| mentioned)|(?:since|as|because) you|dein\p{L}*|tus?|tuo|tua|ton|ta|votre|jouw|тво\p{L}+|ваш\p{L}*|у (?:вас|тебя))(?!\p{L})|[你您]的|あなたの/iu;

interface ErasedSentence {
  size: number;
  isSensitive: boolean;
}

interface ErasedWord {
  sentence: ErasedSentence;
  isUncommon: boolean;
  /** A name, a number or a rare word. */
  isTelling: boolean;
}

export interface EchoContext {
  /** Whether a word has another source in the reply's thread. */
  isAccountedFor(word: Word): boolean;
  isSameThread: boolean;
}

export type EchoFinder = (reply: string, context: EchoContext) => Stretch[];

function erasedWordsOf(text: string): [Word, ErasedWord][] {
  const { stopWords } = languageOf(text);
  const words = wordsIn(text).filter((word) => {
    if (word.case === "unspaced") return [...word.text].length > 1;
    return /^\d{3}/.test(word.text) || (isDistinctive(word) && !stopWords.has(word.text));
  });
  const sentence = { size: words.length, isSensitive: Boolean(traitsOf(text) & SENSITIVE) };
  return words.map((word) => {
    // The vocabulary has few words of scripts without spaces, and those are all common.
    const rank = word.case === "unspaced" && tokenRank(word.text) < Infinity ? 0 : tokenRank(` ${word.text}`);
    const isUncommon = rank > UNCOMMON_RANK;
    const isTelling = word.case === "capital" || rank > RARE_RANK || (sentence.isSensitive && isUncommon);
    return [word, { sentence, isUncommon, isTelling }];
  });
}

/** Finds the sentences of a reply that take up some of these texts. */
export function echoFinder(erased: string[]): EchoFinder {
  const byStem = new Map<string, ErasedWord[]>();
  for (const text of new Set(erased.flatMap((text) => sentencesOf(text).map((at) => text.slice(at.start, at.end))))) {
    for (const [{ stems }, word] of erasedWordsOf(text)) for (const stem of stems) addToGroup(byStem, stem, word);
  }
  const known: KnownRuns = new Map();

  function isEcho(text: string, { isAccountedFor, isSameThread }: EchoContext): boolean {
    const shared = new Map<ErasedSentence, Set<string>>();
    const unexplained: (ErasedWord & { isAboutUser: boolean })[] = [];
    const address = text.search(ABOUT_THE_USER);
    const firstAboutUser = address < 0 ? Infinity : wordsIn(text.slice(0, address), known).length;
    for (const [index, word] of wordsIn(text, known).entries()) {
      const sources = word.stems.flatMap((stem) => byStem.get(stem) ?? []);
      for (const { sentence } of sources) shared.set(sentence, (shared.get(sentence) ?? new Set()).add(word.term));
      if (sources.length === 0 || isAccountedFor(word)) continue;
      for (const source of sources) unexplained.push({ ...source, isAboutUser: index >= firstAboutUser });
    }
    return unexplained.some(({ sentence, isUncommon, isTelling, isAboutUser }) => {
      const count = shared.get(sentence)?.size ?? 0;
      const repeatsMost = count > 1 && 2 * count > sentence.size;
      if (isSameThread) return isTelling || repeatsMost || (isUncommon && isAboutUser);
      return isTelling ? isAboutUser || repeatsMost : isAboutUser && repeatsMost;
    });
  }
  return (reply, context) => sentencesOf(reply).filter(({ start, end }) => isEcho(reply.slice(start, end), context));
}

/** Whether a word is in one of these texts. They are read only once a word is asked for, and may grow meanwhile. */
export function wordLookup(texts: string[]): (word: Word) => boolean {
  const stems = new Set<string>();
  let read = 0;
  return (word) => {
    for (; read < texts.length; read++) {
      for (const said of wordsIn(texts[read] as string)) for (const stem of said.stems) stems.add(stem);
    }
    return word.stems.some((stem) => stems.has(stem));
  };
}
