import { USER } from "@/contract/facts";
import { MINUTE_MS } from "@/contract/time";
import { languageOf } from "@/memory/core/text/languages";
import { overlaps, type Stretch, sentencesOf } from "@/memory/core/text/sentences";
import {
  CONSTRAINT,
  clausesOf,
  IDENTITY,
  INSTRUCTION,
  mayDescribeSpeaker,
  relativeIn,
  SENSITIVE,
  type SentenceTraits,
  sentenceTraitsOf,
  TRAIT,
  traitsOf,
} from "@/memory/core/text/traits/traits";
import { factText } from "@/memory/facts/claims/wording";
import type { IndexedFact, IndexedMessage, IndexedPassage } from "@/memory/index/items";
import { type Matter, matterOf } from "./replacement";

export const ENDED = TRAIT.allergyEnded | TRAIT.dietEnded | TRAIT.accessEnded | TRAIT.homeEnded | TRAIT.workEnded;
const PROFILE_TRAITS = INSTRUCTION | TRAIT.withdrawal | CONSTRAINT | IDENTITY | ENDED;

interface Stated {
  /** Bits of `TRAIT`. None for a pin or a flagged fact that is of no known kind. */
  traits: number;
  matter: Matter;
  saidAt: number;
}

/** A sentence of the user's, or the clause of it that matters. Offsets are in the message. */
export interface SaidStatement extends Stated, Stretch {
  message: IndexedMessage;
  text: string;
  sentence: Stretch;
  /** Whether it and the statements beside it leave nothing of their sentence untold. */
  coversSentence: boolean;
  needsDay: boolean;
  /** What the assistant had asked for, if the words are a bare answer. */
  asked?: string;
}

export interface FactStatement extends Stated {
  fact: IndexedFact;
}

/** Something that belongs in the profile, or that ends something which does. */
export type Statement = SaidStatement | FactStatement;

/** A message as far as it is remembered. The index does not keep the space between passages, which is often a line break. */
function textOf({ passages }: IndexedMessage): string {
  return passages.reduce((text, passage) => {
    const isCutInSentence = passage.start === text.length + 1 && /^\p{Ll}/u.test(passage.text);
    return text.padEnd(passage.start, isCutInSentence ? " " : "\n") + passage.text;
  }, "");
}

/** "We moved to Leeds last week" means little without its day. A day costs nine tokens, so other lines go without. */
const DATED =
  /\d|\b(?:last|next|this|ago|yesterday|today|now|just|recently|currently|since|until|for|again|longer|new|went|gave|quit|became|(?:mov|relocat|start|stopp|decid|join|diagnos)ed)\b/i;
const TIMELESS = INSTRUCTION | TRAIT.name | TRAIT.speaks;

const LEADING_CONJUNCTION = /^(?:and|but|so|as|because|since|und|aber|y|pero|et|mais|e|mas|ma|en|maar|и|но) /;

/** "And sesame." after an allergy, or "And sign them 'Ana'." after an instruction, is one too. */
function continuedTraits(sentence: string, before: number): number {
  const [, rest] = /^(?:and|also|plus|oh,? and),? (.+)/i.exec(sentence) ?? [];
  if (rest === undefined) return 0;
  if (before & TRAIT.allergy)
    return /^(?:to )?(?!i\b|it|we|thank)(?:[\w-]+,? ?){1,3}\W*$/i.test(rest) ? TRAIT.allergy : 0;
  return before & INSTRUCTION && CONTINUED_INSTRUCTION.test(rest) ? before & INSTRUCTION : 0;
}

const CONTINUED_INSTRUCTION =
  /^(?:please )?(?:don't|do not|no|sign|use|keep|avoid|skip|put|include|call me)\b(?!.*\b(?:this|now|today)\b)/i;

/** The rest of its message may yet show the passage to be pasted, or part of a story. */
export function mayHoldStatement({ text, message }: IndexedPassage): boolean {
  return (
    (mayDescribeSpeaker(text) &&
      (traitsOf(text.replace(/(?<=^|[.!] )(?:he|she)\b/gi, "My child")) & PROFILE_TRAITS) !== 0) ||
    answerIn(message).length > 0
  );
}

/** What assistants ask a new user, with the trait of an answer and what to call it. */
const QUESTIONS: [RegExp, number, string][] = [
  [
    /(?:do you have|have you got|^(?:and )?)\s?any (?:\w+ )?(?:allergies|intolerances)|(?:are you|you're|you are) allergic to|\byour allergies/i,
    TRAIT.allergy,
    "allergies or diet",
  ],
  [
    /(?:do you (?:have|follow)|^(?:and )?)\s?any (?:dietary|special diet)|anything you (?:can't|don't) eat/i,
    TRAIT.diet,
    "allergies or diet",
  ],
  [/(?:do you have|^(?:and )?)\s?any access(?:ibility)? (?:needs|requirements)/i, TRAIT.access, "access needs"],
  [/what(?:'s| is) your (?:first )?name|what should i call you/i, TRAIT.name, "name"],
  [/where (?:do you live|are you based)|(?:what|which) (?:city|town|country) do you live/i, TRAIT.home, "home"],
  [/what do you do(?: for (?:work|a living))?\?|where do you work|what(?:'s| is) your job/i, TRAIT.work, "work"],
];
const MAX_ANSWER_CHARS = 120;
const NO_ANSWER =
  /^(?:no|nope|nah|none|nothing|not|n\/a|never|skip|pass|guess|why|later|all good)\b|\b(?:rather not|not to say|(?:don'?t|do not) (?:know|think|have|want|see)|eat (?:anything|everything)|your business)\b|\?/i;

/** "Peanuts and sesame" says nothing by itself, and is an allergy after "Do you have any allergies?". */
function answerIn(message: IndexedMessage): SaidStatement[] {
  const [passage, another] = message.passages;
  if (!passage || another || passage.text.length > MAX_ANSWER_CHARS) return [];
  const before = message.thread.messages.get(message.sequence - 1);
  const words = before?.isAssistant ? (before.passages.at(-1)?.text.replaceAll("’", "'") ?? "") : "";
  const [question, ...more] = sentencesOf(words)
    .map(({ start, end }) => words.slice(start, end))
    .filter((each) => each.endsWith("?"));
  const [, traits, asked] =
    (question && more.length === 0 && QUESTIONS.find(([pattern]) => pattern.test(question))) || [];
  const { text, start } = passage;
  if (!traits || NO_ANSWER.test(text) || traitsOf(text) & (SENSITIVE | TRAIT.statesNothing)) return [];
  const sentence = { start, end: start + text.length };
  const matter = matterOf(text.replace(/^yes\b/i, ""), traits, relativeIn(text));
  return [
    {
      ...sentence,
      message,
      text,
      traits,
      matter,
      sentence,
      asked,
      coversSentence: true,
      needsDay: false,
      saidAt: message.saidAt,
    },
  ];
}

const PRONOUN = /^(?:he|she)\b/i;

/** "She's allergic to nuts" is the user's concern after "My daughter is four." */
function relativesConstraint(sentence: string, previous: string): number {
  if (!PRONOUN.test(sentence) || !relativeIn(previous) || traitsOf(previous) & SENSITIVE) return 0;
  return traitsOf(sentence.replace(PRONOUN, "My child")) & CONSTRAINT;
}

const ROLE_PLAY =
  /role[- ]?play|let['’]?s pretend|^pretend|stay in character|text adventure|rollenspiel|rollenspel|juego de rol|jeu de r[oô]le|gioco di ruolo|ролев|角色扮演|ロールプレイ/i;
const OUT_OF_ROLE =
  /out of character|\booc\b|in real life|for real|(?:end|stop|enough|done with|drop)\b.{0,12}(?:role[- ]?play|pretending|the game)/i;
/** A role-play is taken to last for this many messages at most, and to end with the sitting. */
const ROLE_PLAY_MESSAGES = 40;
const SITTING_MS = 3 * 60 * MINUTE_MS;

function isInRolePlay(message: IndexedMessage): boolean {
  for (let back = 0; back <= ROLE_PLAY_MESSAGES; back++) {
    const earlier = message.thread.messages.get(message.sequence - back);
    if (!earlier || earlier.isAssistant) continue;
    const opening = earlier.passages[0]?.text ?? "";
    if (message.saidAt - earlier.saidAt > SITTING_MS || OUT_OF_ROLE.test(opening)) return false;
    if (back > 0 && ROLE_PLAY.test(opening)) return true;
  }
  return false;
}

export function statementsIn(message: IndexedMessage): SaidStatement[] {
  if (isInRolePlay(message)) return [];
  const whole = textOf(message);
  const sentences = sentenceTraitsOf(whole);
  let before = 0;
  const stated = sentences.flatMap(({ traits: own, ...sentence }, position) => {
    const written = whole.slice(sentence.start, sentence.end);
    const previous = sentences[position - 1];
    const ofRelative = previous && relativesConstraint(written, whole.slice(previous.start, previous.end));
    const traits = ofRelative || own || continuedTraits(written, before);
    before = traits;
    if (!(traits & PROFILE_TRAITS)) return [];
    const { parts, isWhole } = partsOf(written, traits | (own & SENSITIVE));
    return parts.map(({ start, end, traits }) => {
      const clause = written.slice(start, end).replace(start > 0 ? LEADING_CONJUNCTION : "", "");
      let at = { start: sentence.start + end - clause.length, end: sentence.start + end };
      if (ofRelative) at.start = previous.start;
      else if (traits & TRAIT.allergy) at = withAllergen(whole, at, sentences, position);
      const text = whole.slice(at.start, at.end);
      const matter = matterOf(text, traits, relativeIn(text));
      const needsDay = (traits & ~TIMELESS) !== 0 && (DATED.test(text) || languageOf(text).code !== "en");
      const coversSentence = isWhole || (at.start <= sentence.start && at.end >= sentence.end);
      return { ...at, needsDay, message, text, traits, matter, sentence, coversSentence, saidAt: message.saidAt };
    });
  });
  // "Sesame, and I don't eat beef" states a diet, but only as an answer does it tell of the allergy.
  const [answer] = answerIn(message);
  const isToldOnlyAsAnswer =
    answer &&
    (answer.traits & CONSTRAINT ? !stated.some(({ start }) => start <= answer.start + 5) : stated.length === 0);
  return isToldOnlyAsAnswer ? [answer] : stated;
}

const NAMES_NOTHING = /allergic(?: to (?:it|them|those|these|that|both|all of \w+))?\W*$/i;
const OPENS_LIST = /(?::|\b(?:things|following|allergies)\.)$/i;
const MAX_LIST_ITEM_CHARS = 40;
const MAX_LEAD_CHARS = 100;

/** Widens an allergy that names no allergen to the words that do: "No prawns. I'm allergic", or a list after it. */
function withAllergen(whole: string, at: Stretch, sentences: SentenceTraits[], position: number): Stretch {
  const text = whole.slice(at.start, at.end);
  const { start } = sentences[position] as Stretch;
  if (NAMES_NOTHING.test(text)) {
    const from = start < at.start ? start : (sentences[position - 1]?.start ?? start);
    const isSafe =
      at.start - from <= MAX_LEAD_CHARS && !(traitsOf(whole.slice(from, at.start)) & SENSITIVE & ~TRAIT.health);
    return isSafe ? { start: from, end: at.end } : at;
  }
  let { end } = at;
  for (const item of OPENS_LIST.test(text) && end === sentences[position]?.end ? sentences.slice(position + 1) : []) {
    if (item.traits & ~TRAIT.health || item.end - item.start > MAX_LIST_ITEM_CHARS) break;
    end = item.end;
  }
  return { start: at.start, end };
}

/** The passages that hold a statement, each with where in it the statement lies. */
export function passagesUnder({ message, start, end }: SaidStatement): { passage: IndexedPassage; at: Stretch }[] {
  return message.passages
    .map((passage) => ({ passage, at: { start: Math.max(0, start - passage.start), end: end - passage.start } }))
    .filter(({ passage, at }) => overlaps(at, { start: 0, end: passage.text.length }));
}

interface Part extends Stretch {
  traits: number;
}

/** Whether words with these traits may be shown for every request. */
function isShowable(traits: number): boolean {
  if (traits & TRAIT.secret) return false;
  // "Never mention my divorce" is of use only if it is always there.
  if (traits & (INSTRUCTION | TRAIT.withdrawal)) return true;
  return !(traits & SENSITIVE & ~(traits & (CONSTRAINT | ENDED) ? TRAIT.health : 0));
}

/**
 * The clauses that carry a sentence's traits, so that each can be replaced by itself and none brings a secret along.
 * "I'm Ana, I live in York and my PIN is 4417" gives "I'm Ana" and "I live in York".
 */
function partsOf(sentence: string, traits: number): { parts: Part[]; isWhole: boolean } {
  const clauses = clausesOf(sentence);
  const parts: Part[] = [];
  // A statement may open with words that are none by themselves: "When I ask about money, ...".
  let open: number | null = null;
  let last: Part | undefined;
  let isWhole = true;
  for (const { start, end } of clauses) {
    const own = clauses.length === 1 ? traits : traitsOf(sentence.slice(start, end));
    const joined = open === null ? 0 : traitsOf(sentence.slice(open, end));
    const isJoined =
      !(own & (CONSTRAINT | IDENTITY)) &&
      (joined & traits & (INSTRUCTION | (own & INSTRUCTION ? 0 : CONSTRAINT))) !== 0;
    const found = isJoined ? joined : own;
    const carried = found & (traits | (traits & INSTRUCTION ? INSTRUCTION : 0)) & PROFILE_TRAITS;
    if (carried && isShowable(found)) {
      if (open !== null && !isJoined) isWhole = false;
      last = { start: isJoined ? (open as number) : start, end, traits: carried };
      parts.push(last);
      open = null;
    } else if (own & SENSITIVE) {
      [last, open, isWhole] = [undefined, null, false];
    } else if (last && last.traits & INSTRUCTION && !(own & TRAIT.statesNothing && sentence.endsWith("?"))) {
      last.end = end;
    } else {
      [last, open] = [undefined, open ?? start];
    }
  }
  // A cue may reach across clauses, as in "My son, who is six, is coeliac".
  const missed = traits & PROFILE_TRAITS & ~INSTRUCTION & ~parts.reduce((all, part) => all | part.traits, 0);
  if (
    (parts.length === 0 || missed & CONSTRAINT) &&
    (clauses.length === 1 ? isShowable(traits) : !(traits & SENSITIVE))
  ) {
    return { parts: [{ start: 0, end: sentence.length, traits: traits & PROFILE_TRAITS }], isWhole: true };
  }
  return { parts, isWhole: isWhole && open === null };
}

/** What facts of each kind read like as "predicate: object", for those that nobody has sorted. */
const FACT_PATTERNS: [number, RegExp][] = [
  [
    TRAIT.allergy,
    /^[^:]*(?:allerg|intoleran)|^(?:is|has|suffers from)\b.*(?:allerg(?:y|ic)|intoleran|co?eliac|diabet)/,
  ],
  [
    TRAIT.diet,
    /^[^:]*\b(?:diet(?:ary)?|(?:cannot|can't|does not|doesn't|never) (?:eat|drink)s?|avoids eating)\b|^(?:is|is an?|follows|eats|keeps|became): (?:an? |strict )*(?:vegan|vegetarian|pesc[ae]tarian|halal|kosher|teetotal|\w+-free|keto|.* diet$)/,
  ],
  [
    TRAIT.access,
    /^[^:]*(?:accessibility|access need|disability)|^(?:is|has|uses|needs|requires|relies on|wears)\b.*\b(?:wheelchair|screen reader|hearing aids?|step-free|(?:colou?r-?)?blind|deaf|hard of hearing|low vision|dyslexi[ac])\b/,
  ],
  [
    TRAIT.name,
    /^(?:(?:has |preferred |first |full )?name(?: is)?|is (?:named|called)|goes by|(?:prefers|wants) to be called):/,
  ],
  [TRAIT.speaks, /^(?:speaks|(?:has )?(?:native|first|preferred) language(?: is)?):/],
  [TRAIT.home, /^(?:lives in|resides in|(?:is )?based in|home(?: city| town)?(?: is)?):/],
  [
    TRAIT.work,
    /^(?:works (?:at|as|for|in)|(?:is )?employed (?:at|as|by)|(?:has )?(?:job|job title|occupation|profession|employer)(?: is)?):/,
  ],
];
const DENIED = /^[^:]*\b(?:not|no longer|was|used to|outgrew|suspects|may|might)\b(?! (?:eat|drink))/;

function traitsOfFact(fact: IndexedFact): number {
  const wording = `${fact.predicate.replaceAll("_", " ")}: ${fact.object}`.toLowerCase();
  const quote = fact.tellings.at(-1)?.quote ?? "";
  if (fact.spans.some(({ kind }) => kind === "instruction")) {
    const isConditional = traitsOf(quote) & TRAIT.conditionalInstruction;
    return isConditional ? TRAIT.conditionalInstruction : TRAIT.instruction;
  }
  const known = DENIED.test(wording) ? 0 : (FACT_PATTERNS.find(([, pattern]) => pattern.test(wording))?.[0] ?? 0);
  if (fact.subject === USER) return known || (fact.inProfile ? traitsOf(quote) & CONSTRAINT : 0);
  const isRelative = (): boolean => (relativeIn(`my ${fact.subject}`) ?? relativeIn(quote)) !== null;
  return known & CONSTRAINT && (fact.inProfile || isRelative()) ? known : 0;
}

export function statementOf(fact: IndexedFact): FactStatement | null {
  const traits = traitsOfFact(fact);
  const text = `${factText(fact)}. ${fact.text ?? ""}`;
  if (!fact.pinned) {
    // Leaving out an allergy does harm, so a model's word is not enough for that.
    const belongs = fact.inProfile === null || traits & TRAIT.allergy ? traits !== 0 : fact.inProfile;
    const isPrivate = fact.sensitive === true && !(traits & (CONSTRAINT | INSTRUCTION));
    if (!belongs || isPrivate || !isShowable(traits | (traitsOf(text) & SENSITIVE))) return null;
  }
  const person = fact.subject === USER ? null : (relativeIn(`my ${fact.subject}`) ?? fact.subject);
  const words = traits & INSTRUCTION || !fact.text ? `${fact.predicate} ${fact.object}` : text;
  return { fact, traits, matter: matterOf(words.replaceAll("_", " "), traits, person), saidAt: fact.saidAt };
}
