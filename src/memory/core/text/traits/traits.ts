import { hasLabel } from "@/contract/secrets/mask";
import { type Stretch, sentencesOf } from "../sentences";
import { fold } from "./cues";
import { type Language, languagesOf } from "./languages";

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
  /** Sex, trouble in a relationship, and whatever is told in confidence. */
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
export const ENDED = TRAIT.allergyEnded | TRAIT.dietEnded | TRAIT.accessEnded | TRAIT.homeEnded | TRAIT.workEnded;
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
 *
 * @param known What `traitsOf` gave for this text, if that is at hand. No other trait is then sought.
 * @param endChars Only the sentences within this many characters of the text's start or end are given.
 */
export function sentenceTraitsOf(text: string, known = ~0, endChars = Infinity): SentenceTraits[] {
  const sentences = readSentences(text, endChars);
  // "What is a monad? Answer in French." asks for one French answer.
  const styleLasts = (): boolean =>
    text.length <= MAX_STYLE_MESSAGE_CHARS && sentences.every((other) => isStyle(other) || !isRequest(other));
  const isConfided = sentences.some(confides);
  const sought = isConfided ? ~0 : known;
  return sentences.map((sentence) => {
    let traits = 0;
    for (const language of sentence.languages) {
      const isHinted = language.hint?.test(sentence.plain) ?? true;
      traits |= statementTraits(sentence, language, isHinted ? sought : sought & TRAIT.preference);
      if (!isHinted || !(sought & (INSTRUCTION | TRAIT.withdrawal))) continue;
      traits |= instructionTraits(sentence.plain, language);
      if (!(traits & INSTRUCTION) && isStyle(sentence) && styleLasts()) traits |= TRAIT.instruction;
    }
    if (traits === 0 && statesNothing(sentence)) traits = TRAIT.statesNothing;
    if (isConfided) traits = inConfidence(traits);
    return {
      start: sentence.start,
      end: sentence.end,
      traits: traits | (sought & SENSITIVE && sensitiveTraits(sentence)),
    };
  });
}

/** The same as `traitsOf(text) & SENSITIVE`, in a third of the time. */
export function sensitiveTraitsOf(text: string): number {
  const sentences = readSentences(text);
  if (sentences.some(confides)) return traitsOf(text) & SENSITIVE;
  return sentences.reduce((traits, sentence) => traits | sensitiveTraits(sentence), 0);
}

function confides({ plain, languages }: Sentence): boolean {
  return languages.some(({ confided }) => confided?.test(plain));
}

/** What is told in confidence is sensitive, even an access need. An allergy still binds every meal. */
function inConfidence(traits: number): number {
  if (traits & TRAIT.access) return (traits & ~TRAIT.access) | TRAIT.health;
  return traits & ~TRAIT.preference ? traits : traits | TRAIT.intimate;
}

/** False for most texts that have no instruction, constraint or identity, and several times quicker than `traitsOf`. */
export function mayDescribeSpeaker(text: string): boolean {
  const plain = fold(text);
  return languagesOf(plain).some(({ hint }) => hint?.test(plain) ?? true);
}

/** Words by which a request asks about something sensitive, though they give nothing away. They match at a word's start. */
const TOPICS: [number, RegExp][] = [
  [
    TRAIT.health,
    /\b(?:medic|meds|medik|pills?\b|tablets?\b|dos(?:e|age|is)|drugs?\b|prescri|pharmac|doctor|gp\b|arzt|health|symptom|side effects?|ibuprofen|paracetamol|aspirin|headache|pain\b|painkiller|supplement|therap|illness|hospital|salud|sante\b|gesundheit)|лекарств|здоровь|врач|[药薬]|健康|医/,
  ],
  [
    TRAIT.money,
    /\b(?:salary|income|earn|afford|financ|money|debt|loan|mortgage|savings|invest(?:ing|ment|\b)|tax(?:es)?\b|pension|pay ?rise|geld|dinero|argent\b|dinheiro|soldi)|деньг|钱|お金/,
  ],
  [TRAIT.intimate, /\b(?:marri|relationship|dating|separat(?:ed|ion)|co-?parent|love life)/],
  [TRAIT.legal, /\b(?:lawyer|solicitor|attorney|legal|court\b|police|visa\b|anwalt|abogad|avocat)|адвокат|律师|弁護士/],
  [
    TRAIT.secret,
    /\b(?:pass(?:word|code|phrase|wort)|wi-?fi|wlan|pin\b|log ?in\b|unlock|disarm|i (?:get in(?:to)?|open) (?:the|my)|credentials|(?:door|gate|alarm|safe|lock) code|(?:alarm|safe) number|code (?:for|to) (?:the|my|our)|combination|combo\b|api key|(?:account|card|passport) number|contrasena|senha|mot de passe|wachtwoord)|парол|密码|パスワード|暗証番号/,
  ],
];

/** The `SENSITIVE` traits that a request asks about: "What medicines do I take?" tells nothing, and asks about health. */
export function sensitiveTopicsOf(request: string): number {
  const plain = fold(request);
  return TOPICS.reduce(
    (traits, [trait, words]) => traits | (words.test(plain) ? trait : 0),
    sensitiveTraitsOf(request),
  );
}

/** The `SENSITIVE` traits of a fact's sentence. Cues are in the first person, so "The user owes" is read as "I owe". */
export function sensitiveTraitsOfFact(sentence: string): number {
  const said = sentence
    .replace(/\b(?:the )?user['’]s\b/gi, "my")
    .replace(
      /\b(?:the )?user (\w+)s\b/gi,
      (_, verb) => `I ${{ i: "am", ha: "have", wa: "was" }[verb as string] ?? verb}`,
    );
  return said === sentence ? 0 : sensitiveTraitsOf(said);
}

/** The child or partner whom a text speaks of, as in "my daughter is vegan". */
export function relativeIn(text: string): string | null {
  const plain = fold(text);
  return languagesOf(plain).flatMap(({ relative }) => relative.exec(plain)?.[0] ?? [])[0] ?? null;
}

const JOINT = /[,;] +|[，；、]| [-–—] |—| (?=(?:and|but|because|so|und|aber|y|pero|et|mais|e|mas|ma|en|maar|и|но) )/giu;
const LIST_ITEM = /^(?:(?:and|und|y|et|e|en|и) )?(?:to )?(?!diabet|pregnan)\p{L}+\P{L}*$/iu;
const CLAUSE_OPENING_CHARS = 40;

/** The clauses of a sentence. A list stays whole: "I'm allergic to nuts, eggs and fish, and I live in York" has two. */
export function clausesOf(sentence: string): Stretch[] {
  const joints = [...sentence.matchAll(JOINT)];
  const clauses = [{ start: 0, end: sentence.length }];
  if (joints.length === 0) return clauses;
  const languages = languagesOf(fold(sentence));
  const hasAllergy = traitsOf(sentence) & TRAIT.allergy;
  for (const [position, { 0: joint, index }] of joints.entries()) {
    const start = index + joint.length;
    const opening = fold(sentence.slice(start, start + CLAUSE_OPENING_CHARS));
    const piece = sentence.slice(start, joints[position + 1]?.index);
    // An allergy's list may name a medicine, but nothing else that is sensitive belongs in a list.
    const allowed = hasAllergy && LIST_ITEM.test(piece) ? TRAIT.health : 0;
    const opensClause = piece.startsWith("¿") || languages.some(({ clause }) => clause.test(opening));
    if (!opensClause && !(sensitiveTraitsOf(piece) & ~allowed)) continue;
    (clauses.at(-1) as Stretch).end = index;
    clauses.push({ start, end: sentence.length });
  }
  return clauses;
}

/** Cues are sought only this far into a sentence, which bounds the time that one can take. */
export const MAX_SENTENCE_CHARS = 1_000;
/** A longer request carries details that are worth recalling. */
const MAX_BARE_REQUEST_CHARS = 140;
/** In a longer message, a word on style is part of a task. */
const MAX_STYLE_MESSAGE_CHARS = 200;

const LIST_MARK = /^(?:[-*•]|\d+[.)]) +/;
const QUESTION_END = /\?[!"')]*$/;
const LETTER = /[\p{L}\p{N}]/u;
/** Code, quoted lines, and words in quotation marks. */
const NOT_OWN_WORDS =
  /```[\s\S]*?(?:```|(?![\s\S]))|"""[\s\S]*?(?:"""|(?![\s\S]))|`[^`\n]+`|^(?:>|\/\/| {4}|\t).*|"[^"]{1,600}"|[“„][^“”]{1,600}[”“]|«[^«»]{1,600}»|[「『][^「」『』]{1,600}[」』]|(?<=^|[\s:(])['‘](?=\w)(?:[^'‘’\n]|\b['’]\b){1,300}['’](?!\w)/gm;
/** Keys, card numbers, and addresses that hold a password. */
const SECRET_SHAPE =
  /\b(?:[spr]k[-_](?:live|test|proj|ant)[-_]\w|[spr]k[-_][\w-]{16}|gh[pousr]_\w{16}|xox[a-z]-\w|AKIA[A-Z\d]{12}|eyJ[\w-]{16}|\d{4}[ -]\d{4}[ -]\d{4}[ -]\d{4}|[3-6]\d{14,15}\b|Bearer [\w.-]{16}|[A-Z_]{0,40}(?:TOKEN|SECRET|PASSWORD|_PASS|_KEY)=["']?[\w/+-]{4}|\d{3}-\d\d-\d{4}\b|PRIVATE KEY-)|:\/\/[^\s:/]{1,64}:[^\s@/]{1,64}@/;
/** A word with capitals, small letters and digits, and a symbol inside: "Otter$lamp88". */
const PASSWORD_SHAPE =
  /(?<!\S)(?=\S{8})(?=\S*[A-Z])(?=\S*[a-z])(?=\S*\d)[A-Za-z\d]+(?:[$!#%@]+[A-Za-z\d]+)+[.,!]?(?!\S)/;
/** A word for a code or a login, in any language, and then a value that looks like one: "Bike lock combo: 4417". */
const SECRET_VALUE =
  /\b(?<!(?:error|status|exit|zip|post|postal|area|promo|discount|response|http|country|tax) )(?:\w*cod(?:e|igo|ice)(?<!(?:uni|en|de|post|bar|op|fehler)code)|combo|combination|safe(?= is)|(?:un)?(?:opens|locks) with)(?: (?:for|to|of|de|del|du|do|da|della|furs?|van|voor)(?: [a-z']+){1,3}?)?(?:'s| is| es| ist| lautet| est| e| ?[:=])? (?:\d{4,8}|\d\d-\d\d-\d\d)\b|\b(?:log-?in|creds|credentials|pass)(?: is| are|:) (?:\S+ (?:\/|and) )?(?=\S*[a-z])(?=\S*\d)\S{6}/;

/** Diabetes, a dose, or the ending of a drug's generic name. They are much the same in every language. */
const MEDICINE =
  /\bdiabet|\d ?(?:mg|mcg|мг|мкг)(?![a-zа-я])|(?:oxetin|traline?|alopram|azepam|azolam|astatin|sartan|[oia]pril(?<!\bapril)|olol(?<!lolol)|thyroxin|prazol|faxin|tiapin|triptan|glutid)[aeo]?\b/;
const SENSITIVE_KINDS = ["health", "money", "intimate", "legal", "secret"] as const;

interface Sentence extends Stretch {
  written: string;
  /** As `fold` gives it. */
  whole: string;
  /** The same, less what is not the speaker's own word. */
  plain: string;
  asks: boolean;
  languages: Language[];
}

function readSentences(text: string, endChars = Infinity): Sentence[] {
  const ownWords = text.replace(NOT_OWN_WORDS, (quoted) => "_".repeat(quoted.length));
  const atEnds = sentencesOf(text).filter(({ start, end }) => start < endChars || end > text.length - endChars);
  const sentences = atEnds.map(({ start, end }) => {
    const written = text.slice(start, Math.min(end, start + MAX_SENTENCE_CHARS));
    const own = ownWords.slice(start, start + written.length);
    const whole = fold(written);
    const plain = (own === written ? whole : fold(own)).replace(LIST_MARK, "");
    return { start, end, written, whole, plain, asks: QUESTION_END.test(whole), languages: languagesOf(whole) };
  });
  dropFiction(sentences);
  return sentences;
}

/** After "let's pretend" or "translate this:", nothing more is the speaker's own word. */
function dropFiction(sentences: Sentence[]): void {
  let inFiction = false;
  for (const sentence of sentences) {
    if (inFiction) sentence.plain = "";
    for (const { fiction } of sentence.languages) {
      const at = sentence.plain.search(fiction);
      if (at < 0) continue;
      sentence.plain = sentence.plain.slice(0, at);
      inFiction = true;
    }
  }
}

function sensitiveTraits({ written, whole, languages }: Sentence): number {
  const holdsSecret =
    SECRET_SHAPE.test(written) || hasLabel(written) || PASSWORD_SHAPE.test(written) || SECRET_VALUE.test(whole);
  let traits = (holdsSecret ? TRAIT.secret : 0) | (MEDICINE.test(whole) ? TRAIT.health : 0);
  for (const language of languages) {
    for (const kind of SENSITIVE_KINDS) if (language[kind].test(whole)) traits |= TRAIT[kind];
  }
  return traits;
}

function isRequest({ whole, asks, languages }: Sentence): boolean {
  return asks || languages.some(({ request }) => request.test(whole));
}

function statesNothing(sentence: Sentence): boolean {
  const { whole, languages } = sentence;
  if (whole.length > MAX_BARE_REQUEST_CHARS) return false;
  if (isRequest(sentence) && !languages.some(({ telling }) => telling.test(whole))) return true;
  return isPleasantry(whole);
}

/** Whether a text is all short requests, which may yet tell something in passing: "Suggest a snack for my train ride." */
export function onlyAsks(text: string): boolean {
  if (text.length > MAX_BARE_REQUEST_CHARS) return false;
  const sentences = readSentences(text);
  // A second clause may be a statement: "We have a whippet now, what should he eat?"
  const isOneRequest = (each: Sentence): boolean => isRequest(each) && each.whole.search(JOINT) < 0;
  return sentences.some(isOneRequest) && sentences.every((each) => isOneRequest(each) || isPleasantry(each.whole));
}

/** Whether a text is all greetings, thanks or assent, as "Yes, go ahead" is. */
export function isPleasantry(text: string): boolean {
  if (text.length > MAX_BARE_REQUEST_CHARS) return false;
  const plain = fold(text);
  return !LETTER.test(languagesOf(plain).reduce((rest, { pleasantry }) => rest.replace(pleasantry, ""), plain));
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

function statementTraits({ written, plain, asks }: Sentence, cues: Language, sought: number): number {
  const text = cues.adverb ? plain.replace(cues.adverb, "") : plain;
  let traits = 0;
  for (const trait of STATEMENTS) {
    if (!(sought & TRAIT[trait]) || text.search(cues[trait]) < 0) continue;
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

function instructionTraits(plain: string, cues: Language): number {
  const text = plain.replace(cues.courtesy, "");
  const withdrawal = cues.withdrawal.test(text) ? TRAIT.withdrawal : 0;
  if (!cues.instruction.test(text) || cues.oneOff.test(text)) return withdrawal;
  return withdrawal | (cues.condition.test(text) ? TRAIT.conditionalInstruction : TRAIT.instruction);
}

function isStyle({ plain, languages }: Sentence): boolean {
  return languages.some(
    ({ style, courtesy, oneOff }) => style.test(plain.replace(courtesy, "")) && !oneOff.test(plain),
  );
}
