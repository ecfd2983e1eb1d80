import { safeCut } from "@/contract/text";
import { MINUTE_MS } from "@/contract/time";
import type { Stretch } from "@/memory/core/text/sentences";
import { fold } from "@/memory/core/text/traits/cues";
import { languagesOf } from "@/memory/core/text/traits/languages";
import {
  CORRECTION,
  OUT_OF_ROLE,
  PROFILE_TRAITS,
  profileTraitsOf,
  ROLE_PLAY,
} from "@/memory/core/text/traits/profile-cues";
import {
  CONSTRAINT,
  clausesOf,
  IDENTITY,
  INSTRUCTION,
  MAX_SENTENCE_CHARS,
  mayDescribeSpeaker,
  relativeIn,
  SENSITIVE,
  type SentenceTraits,
  sentenceTraitsOf,
  TRAIT,
  traitsOf,
} from "@/memory/core/text/traits/traits";
import type { IndexedMessage, IndexedPassage } from "@/memory/index/items";
import { answerIn } from "./answers";
import { matterOf } from "./replacement";
import { isShowable, MAX_OF_A_KIND, type SaidStatement, TIMELESS } from "./statements";

/** A message as far as it is remembered. The index does not keep the space between passages, which is often a line break. */
function textOf({ passages }: IndexedMessage): string {
  return passages.reduce((text, passage) => {
    const isCutInSentence = passage.start === text.length + 1 && /^\p{Ll}/u.test(passage.text);
    return text.padEnd(passage.start, isCutInSentence ? " " : "\n") + passage.text;
  }, "");
}

/** "We moved to Leeds last week" means little without its day. A day costs nine tokens, so other lines go without. */
const DATED =
  /\b(?:last|next|this|ago|yesterday|today|now|just|recently|currently|since|until|(?:day|week|month|year)s|again|longer|new|went|gave|quit|became|(?:mov|relocat|start|stopp|decid|join|diagnos)ed)\b/i;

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
export function mayHoldStatement({ text, message, traits }: IndexedPassage): boolean {
  if (CORRECTION.test(text) || answerIn(message).length > 0) return true;
  if (traits !== null) return profileTraitsOf(text, traits) !== 0 && mayDescribeSpeaker(text);
  return mayDescribeSpeaker(text) && profileTraitsOf(text) !== 0;
}

const CORRECTED: [number, string][] = [
  [TRAIT.allergy | TRAIT.diet, "allergies or diet"],
  [TRAIT.name, "name"],
  [TRAIT.home, "home"],
  [TRAIT.work, "work"],
];

/** "Sorry, I meant Bath, not Bristol" has the traits of the statement just before it that named Bristol. */
function correctionIn(message: IndexedMessage, text: string): SaidStatement[] {
  const wrong = CORRECTION.exec(text)?.[1]?.toLowerCase();
  if (!wrong || traitsOf(text) & SENSITIVE) return [];
  const before = [1, 2]
    .map((back) => message.thread.messages.get(message.sequence - back))
    .find((earlier) => earlier?.speaker === message.speaker && !CORRECTION.test(textOf(earlier)));
  const corrected = before && statementsIn(before).find((statement) => statement.text.toLowerCase().includes(wrong));
  const asked = corrected && CORRECTED.find(([traits]) => traits & corrected.traits)?.[1];
  if (!corrected || !asked) return [];
  const sentence = { start: 0, end: text.length };
  const matter = matterOf(
    text.slice(0, text.toLowerCase().lastIndexOf(" not ")),
    corrected.traits,
    corrected.matter.person,
  );
  return [
    { ...corrected, ...sentence, sentence, message, text, matter, asked, coversSentence: true, saidAt: message.saidAt },
  ];
}

const PRONOUN = /^(?:he|she)\b/i;

/** "She's allergic to nuts" is the user's concern after "My daughter is four." */
function relativesConstraint(sentence: string, previous: string): number {
  if (!PRONOUN.test(sentence) || !relativeIn(previous) || traitsOf(previous) & SENSITIVE) return 0;
  return traitsOf(sentence.replace(PRONOUN, "My child")) & CONSTRAINT;
}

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

/** The rules that come with a persona are for that persona. */
const TASK_BRIEF = /^(?:(?:i want you to |please )?act (?:as|like) |you(?: are|['’]re) (?:now )?an? )/i;

/** People speak of themselves before or after what they paste, so the middle of a longer message is not read. */
const OWN_END_CHARS = 50_000;

export function statementsIn(message: IndexedMessage): SaidStatement[] {
  if (isInRolePlay(message)) return [];
  const whole = textOf(message);
  const correction = correctionIn(message, whole);
  if (correction.length > 0) return correction;
  const [first] = message.passages;
  const sentences = sentenceTraitsOf(whole, (first?.text === whole ? first.traits : null) ?? undefined, OWN_END_CHARS);
  const isTaskBrief = TASK_BRIEF.test(whole);
  let before = 0;
  const counts = new Map<number, number>();
  const stated = sentences.flatMap(({ traits: own, ...sentence }, position) => {
    const written = whole.slice(
      sentence.start,
      safeCut(whole, Math.min(sentence.end, sentence.start + MAX_SENTENCE_CHARS)),
    );
    const previous = sentences[position - 1];
    const ofRelative = previous && relativesConstraint(written, whole.slice(previous.start, previous.end));
    const traits = (ofRelative || own || continuedTraits(written, before)) & (isTaskBrief ? ~INSTRUCTION : ~0);
    before = traits;
    const kind = traits & PROFILE_TRAITS;
    const count = counts.get(kind) ?? 0;
    if (kind === 0 || count === MAX_OF_A_KIND) return [];
    counts.set(kind, count + 1);
    const { parts, isWhole } = partsOf(written, traits | (own & SENSITIVE));
    return parts.map(({ start, end, traits }) => {
      const clause = written.slice(start, end).replace(start > 0 ? LEADING_CONJUNCTION : "", "");
      let at = { start: sentence.start + end - clause.length, end: sentence.start + end };
      if (ofRelative) at.start = previous.start;
      else if (traits & TRAIT.allergy) at = withAllergen(whole, at, sentences, position);
      const text = whole.slice(at.start, at.end);
      const matter = matterOf(text, traits, relativeIn(text));
      const needsDay = (traits & ~TIMELESS) !== 0 && (DATED.test(text) || languagesOf(fold(text)).length > 1);
      const coversSentence = isWhole
        ? written.length === sentence.end - sentence.start
        : at.start <= sentence.start && at.end >= sentence.end;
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

interface Part extends Stretch {
  traits: number;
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
