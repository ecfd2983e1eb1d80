import { type Stretch, sentencesOf } from "../sentences";
import type { Cues } from "./cues";
import { english } from "./english";

/** What a sentence can be, as bits. Those up to `preference` are about the speaker, and true as they speak. */
export const TRAIT = {
  /** A standing instruction to the assistant that holds for every request: "Always answer in metric." */
  instruction: 1 << 0,
  /** One that holds for some requests: "When I ask about money, give the currency." */
  conditionalInstruction: 1 << 1,
  /** Takes an instruction back: "You can stop adding sources." */
  withdrawal: 1 << 2,
  /** Also an intolerance. That of a child or a partner counts, as it binds the same meals. */
  allergy: 1 << 3,
  diet: 1 << 4,
  access: 1 << 5,
  name: 1 << 6,
  speaks: 1 << 7,
  home: 1 << 8,
  work: 1 << 9,
  allergyEnded: 1 << 10,
  dietEnded: 1 << 11,
  accessEnded: 1 << 12,
  homeEnded: 1 << 13,
  workEnded: 1 << 14,
  /** A liking or a dislike. */
  preference: 1 << 15,
  /** Health beyond the constraints. */
  health: 1 << 16,
  money: 1 << 17,
  /** Sex, and trouble in a relationship. */
  intimate: 1 << 18,
  legal: 1 << 19,
  /** A password, a key or the like. */
  secret: 1 << 20,
  /** Thanks, a greeting, or a bare request or question. */
  statesNothing: 1 << 21,
} as const;

export const CONSTRAINT = TRAIT.allergy | TRAIT.diet | TRAIT.access;
export const IDENTITY = TRAIT.name | TRAIT.speaks | TRAIT.home | TRAIT.work;
export const SENSITIVE = TRAIT.health | TRAIT.money | TRAIT.intimate | TRAIT.legal | TRAIT.secret;
export const INSTRUCTION = TRAIT.instruction | TRAIT.conditionalInstruction;

export interface SentenceTraits extends Stretch {
  /** Bits of `TRAIT`. */
  traits: number;
}

/** The traits of a text as a whole: those of any of its sentences, but `statesNothing` only if none states anything. */
export function traitsOf(text: string): number {
  let some = 0;
  let every: number = TRAIT.statesNothing;
  for (const { traits } of sentenceTraitsOf(text)) {
    some |= traits;
    every &= traits;
  }
  return (some & ~TRAIT.statesNothing) | every;
}

/**
 * The sentences of what a user wrote, each with its traits.
 *
 * In `Thanks! I'm vegan. Tom said "I live in Rome".`, the first is all pleasantries and states nothing. The second
 * has a cue for a diet, with nothing before it in its clause that makes it unreal. The third has a cue for a home,
 * but in quotation marks, which are blanked before cues are sought.
 */
export function sentenceTraitsOf(text: string): SentenceTraits[] {
  const languages = languagesOf(text);
  const ownWords = text.replace(NOT_OWN_WORDS, (quoted) => "_".repeat(quoted.length));
  let inFiction = false;
  let hasRequest = false;
  const styles: SentenceTraits[] = [];
  const sentences = sentencesOf(text).map(({ start, end }) => {
    const result = { start, end, traits: 0 };
    const written = text.slice(start, Math.min(end, start + MAX_SENTENCE_CHARS));
    const whole = fold(written);
    const own = ownWords.slice(start, start + written.length);
    const plain = own === written ? whole : fold(own);
    const asks = /[?？]\W*$/.test(whole);
    if (SECRET_SHAPE.test(written)) result.traits |= TRAIT.secret;
    if (MEDICINE.test(whole)) result.traits |= TRAIT.health;
    let statesNothing = false;
    for (const cues of languages) {
      for (const trait of SENSITIVE_KINDS) if (cues[trait].test(whole)) result.traits |= TRAIT[trait];
      if (inFiction) continue;
      const fictionAt = plain.search(cues.fiction);
      inFiction = fictionAt >= 0;
      const real = inFiction ? plain.slice(0, fictionAt) : plain;
      result.traits |= statementTraits({ written, plain: real, asks }, cues) | instructionTraits(real, cues);
      if (!(result.traits & INSTRUCTION) && cues.style.test(real) && !cues.oneOff.test(real)) {
        styles.push(result);
      } else if (asks || cues.request.test(whole)) {
        hasRequest = true;
        statesNothing ||=
          whole.length <= MAX_BARE_REQUEST_CHARS && !languages.some(({ telling }) => telling.test(whole));
      }
      statesNothing ||= whole.length <= MAX_PLEASANTRY_CHARS && !LETTER.test(whole.replace(cues.pleasantry, ""));
    }
    if (statesNothing && !(result.traits & ~SENSITIVE)) result.traits |= TRAIT.statesNothing;
    return result;
  });
  // "What is a monad? Answer in French." asks for one French answer.
  if (!hasRequest && text.length <= MAX_STYLE_MESSAGE_CHARS) {
    for (const style of styles) style.traits = (style.traits | TRAIT.instruction) & ~TRAIT.statesNothing;
  }
  return sentences;
}

/** Cues are sought only this far into a sentence, which bounds the time that one can take. */
const MAX_SENTENCE_CHARS = 1_000;
/** A longer request carries details that are worth recalling. */
const MAX_BARE_REQUEST_CHARS = 140;
const MAX_PLEASANTRY_CHARS = 100;
/** In a longer message, a word on style is part of a task. */
const MAX_STYLE_MESSAGE_CHARS = 200;

const LETTER = /[\p{L}\p{N}]/u;
/** Code, quoted lines, and words in quotation marks. */
const NOT_OWN_WORDS =
  /```[\s\S]*?(?:```|(?![\s\S]))|"""[\s\S]*?(?:"""|(?![\s\S]))|`[^`\n]+`|^(?:>|\/\/| {4}|\t).*|"[^"]{1,600}"|[“„][^“”]{1,600}[”“]|«[^«»]{1,600}»|[「『][^「」『』]{1,600}[」』]|(?<=^|[\s:(])['‘](?=\w)(?:[^'‘’\n]|\b['’]\b){1,300}['’](?!\w)/gm;
/** Keys, card numbers, and addresses that hold a password. */
const SECRET_SHAPE =
  /\b(?:[sprm][ks][-_][\w-]{16}|gh[pousr]_\w{16}|xox[a-z]-\w|AKIA[A-Z\d]{12}|eyJ[\w-]{16}|\d{4}[ -]\d{4}[ -]\d{4}[ -]\d{4}|\d{3}-\d\d-\d{4}\b|PRIVATE KEY-)|:\/\/[^\s:/]{1,64}:[^\s@/]{1,64}@/;

/** A dose, or the ending of a drug's generic name. Both are much the same in every language. */
const MEDICINE =
  /\d ?(?:mg|mcg|мг|мкг)(?![a-zа-я])|(?:oxetin|traline?|alopram|azepam|azolam|astatin|sartan|[oia]pril(?<!\bapril)|olol(?<!lolol)|thyroxin|prazol|faxin|tiapin|triptan|glutid)[aeo]?\b/;
const SENSITIVE_KINDS = ["health", "money", "intimate", "legal", "secret"] as const;

interface Sentence {
  written: string;
  /** As `fold` gives it. */
  plain: string;
  asks: boolean;
}

const BEYOND_ASCII = /[^\p{ASCII}]/u;

function fold(text: string): string {
  const lower = text.toLowerCase().replace(/^[-*•\d.)\s]{1,5}(?<=\s)/, "");
  if (!BEYOND_ASCII.test(lower)) return lower;
  return lower
    .normalize("NFKD")
    .replace(/(?<=[a-zе])[\u0300-\u036f]+|[¿¡]/g, "")
    .normalize("NFC")
    .replaceAll("’", "'")
    .replaceAll("ß", "ss");
}

const STATEMENTS = [
  "allergy",
  "diet",
  "access",
  "name",
  "speaks",
  "home",
  "work",
  "allergyEnded",
  "dietEnded",
  "accessEnded",
  "homeEnded",
  "workEnded",
  "preference",
] as const;

function statementTraits({ written, plain, asks }: Sentence, cues: Language): number {
  const text = plain.replace(cues.adverb, "");
  let traits = 0;
  for (const trait of STATEMENTS) {
    if (text.search(cues[trait]) < 0) continue;
    const capitalised = written.match(/\p{Lu}\p{L}*/gu)?.map(fold) ?? [];
    for (const match of text.matchAll(cues[trait])) {
      const name = match.slice(1).find(Boolean);
      if ((!name || capitalised.includes(name)) && isStated(text, match.index, asks, cues)) traits |= TRAIT[trait];
    }
  }
  return traits;
}

/** Whether the words at `at` are the speaker's claim: not supposed, reported or asked. */
function isStated(text: string, at: number, asks: boolean, cues: Language): boolean {
  const before = text.slice(0, at + 2);
  const conjunction = [...before.matchAll(cues.conjunction)].at(-1);
  const clause = before.slice(conjunction?.index ?? 0);
  if (cues.unreal.test(clause)) return false;
  const isInQuestion = asks && !conjunction && !/[,;:–—、]| - /.test(text);
  return !isInQuestion;
}

function instructionTraits(sentence: string, cues: Language): number {
  const withdrawal = cues.withdrawal.test(sentence) ? TRAIT.withdrawal : 0;
  if (!cues.instruction.test(sentence) || cues.oneOff.test(sentence)) return withdrawal;
  return withdrawal | (cues.condition.test(sentence) ? TRAIT.conditionalInstruction : TRAIT.instruction);
}

type Language = Cues<RegExp>;

const REPEATED: readonly string[] = [...STATEMENTS, "adverb", "conjunction", "pleasantry"];

function compile(cues: Cues): Language {
  const language = {} as Language;
  for (const [key, patterns] of Object.entries(cues) as [keyof Cues, string[]][]) {
    language[key] = new RegExp(`\\b(?:${patterns.join("|")})\\b`, REPEATED.includes(key) ? "g" : "");
  }
  return language;
}

const ENGLISH = [compile(english)];

function languagesOf(_text: string): Language[] {
  return ENGLISH;
}
