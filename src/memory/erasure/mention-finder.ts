import type { EntityType } from "@/contract/facts";
import { addToGroup } from "@/contract/group-by";
import { type Stretch, sentencesOf } from "@/memory/core/text/sentences";
import { isNumber, termsOf } from "@/memory/facts/claims/terms";
import type { Wording } from "@/memory/facts/claims/wording";
import { withPlainAmounts } from "./amounts";
import {
  hasPlural,
  isEverydayWord,
  isFormOf,
  isPlural,
  isRareWord,
  type KnownRuns,
  mayBeVerb,
  mayHaveStem,
  type Word,
  wordsIn,
} from "./word-forms";

// Which sentences mention a deleted fact? For `drives Honda Civic` and `works at Apple`:
//
//   "My Honda Civic is red."         yes: the whole name
//   "The Civic needs new tyres."     yes: a part of the name, with no other name beside it
//   "We met at the Civic Centre."    no: the part belongs to another name
//   "i work at apple"                yes: the name, beside a word of the predicate
//   "I am allergic to apples."       no: an everyday word in lower case, from someone who writes capitals
//
// An amount is found however it is written, so "85k" mentions `earns 85,000`.
//
// A sentence that could be either, such as "Apple is great", counts as a mention.

/** A deleted fact, as it is looked for. */
export interface Sought extends Wording {
  objectType?: EntityType | null;
  /** The words that stated it, which show how the user writes and shortens its object. */
  quotes?: string[];
}

/** Finds the sentences of a text that mention one of some facts. */
export type MentionFinder = (text: string) => Stretch[];

interface Target {
  /** A sentence that has all of these mentions it. */
  words: Word[];
  /** Those that may stand for the whole by themselves. */
  parts: Word[];
  /** The parts, or other short forms, that the user wrote in place of the whole. */
  shortForms: Word[];
  /** The words of the predicate. */
  cues: Word[];
  isName: boolean;
  isPlace: boolean;
  /** Whether its parts name other things, as in "University of Ghent". */
  isNamedAfter: boolean;
}

const SHORTEST_WORD = 3;
/** A shorter number may as well be a count, an age or a year. */
const SHORTEST_NUMBER = 5;
const LONG_NUMBER = new RegExp(String.raw`(?<![\w.,-])\d{${SHORTEST_NUMBER},}(?![\w-])`, "g");
/** From this many digits on, a number is also looked for without its spaces. */
const SHORTEST_PHONE = 7;
const COMMON_TERMS = new Set(
  termsOf(
    "always never often sometimes rarely daily weekly monthly today tomorrow now soon good bad well fine okay high " +
      "low new old big small much many more less very lot little some all any other same here there home work time " +
      "day week month year people thing",
  ),
);
const NAMED_TYPES = new Set<EntityType | null>(["PERSON", "ORG", "PLACE", "PRODUCT"]);
const INSTITUTION =
  /\b(?:of|univers\p{L}*|college|school|hospital|clinic|bank|museum|library|airport|station|street|road|avenue|times|club|fc)\b|университет|банк/iu;
const POSSESSIVE = /^(?:my|our|your|his|her|their)$/;
const BEFORE_A_NOUN = /^(?:an?|some|one|two|three)$/;
const BEFORE_A_NAME = /^(?:at|for)$/;
/** Words that cannot be part of the same noun phrase as their neighbour, besides stop words. */
const BESIDE_A_NOUN = /^(?:but|so|since|because|when|if|about|after|before|again|too|still|last|now|today|\w+ed)$/;
const NEARBY_WORDS = 50;
const PLACING = /^(?:at|в|во|из|у)$/;
/** Words that follow a name, though they look like nouns: "Apple let me go" is no "apple juice". */
const NO_NOUN = /^(?:.{1,2}|the|and|for|was|has|will|can|may|let|put|cut|set|hit|quit|left|still|even|look|.*ed)$/;
/** What firms and towns have, as stems: "Apple stock" and "Reading schools" do mention them. */
const OF_A_FIRM_OR_TOWN = new RegExp(
  `^(?:${termsOf(
    "employees staff workers colleagues managers engineers offices campus salaries benefits layoffs stock shares sales " +
      "customers schools streets rents prices trains buses station council residents pubs shops traffic weather",
  ).join("|")})$`,
);
const AFTER_A_PLURAL =
  /^(?:are|were|have|do|don't|aren't|can|will|make|help|give|keep|cost|taste|relaxes|helps|makes)$/;
const OPENS_AN_OBJECT = /^(?:an?|the|my|your|this|these|those|about|aloud)$/;
const MODAL = /^(?:will|may|can)$/;

export function isDistinctive({ term }: Word): boolean {
  return (
    term !== "" && !isNumber(term) && !COMMON_TERMS.has(term) && (term.length >= SHORTEST_WORD || /[^a-z\d]/.test(term))
  );
}

function meaningfulWords(text: string): Word[] {
  return wordsIn(text).filter(({ term }) => term !== "");
}

function targetOf({ subject, predicate, object, objectType = null, quotes = [] }: Sought): Target[] {
  const words = meaningfulWords(object);
  // In `banks with Bank of Ireland`, "bank" is no second sign.
  const cues = meaningfulWords(predicate).filter((cue) => !words.some((word) => isFormOf(cue, word)));
  const digits = words.map(({ term }) => (isNumber(term) ? term : "")).join("");
  if (!words.some(isDistinctive) && digits.length < SHORTEST_NUMBER) {
    // An object such as "2" or "yes" turns up in sentences about anything, so it counts only beside the rest of its claim.
    if (!cues.some(isDistinctive) && (cues.length === 0 || words.length === 0)) return [];
    const whole = [...meaningfulWords(subject), ...cues, ...words];
    return [{ words: whole, parts: [], shortForms: [], cues, isName: false, isPlace: false, isNamedAfter: false }];
  }
  const said = quotes.map((quote) => wordsIn(quote));
  const isSaidInLowerCase = said
    .flat()
    .some((word) => word.case === "lower" && words.every((own) => isFormOf(word, own)));
  const hasCapital = words.some((word) => word.case === "capital" || word.case === "initial");
  const isName = hasCapital && (objectType ? NAMED_TYPES.has(objectType) : !isSaidInLowerCase);
  const distinctive = words.filter(isDistinctive);
  // One character of a script without spaces is part of too many words.
  const parts = distinctive.filter((word) => word.case !== "unspaced" || [...word.text].length > 1);
  const shortForms = said
    .filter((quote) => !words.every((own) => quote.some((word) => isFormOf(word, own))))
    .flatMap((quote) =>
      quote.filter((word) =>
        parts.some(
          (own) =>
            isFormOf(word, own) ||
            (isName && word.case === "capital" && isDistinctive(word) && own.text.startsWith(word.text)),
        ),
      ),
    );
  const initials = words.flatMap((word) => (/^(capital|initial)$/.test(word.case) ? word.text[0] : [])).join("");
  const target = {
    words,
    parts: words.length > 1 ? parts : [],
    shortForms,
    cues,
    isName,
    isPlace: objectType === "PLACE",
    isNamedAfter: INSTITUTION.test(object),
  };
  if (words.length > 1 && digits.length >= SHORTEST_PHONE)
    return [target, ...targetOf({ subject, predicate, object: digits })];
  const isSpeltOut = isName && initials.length >= SHORTEST_WORD;
  return isSpeltOut ? [target, ...targetOf({ subject, predicate, object: initials.toUpperCase() })] : [target];
}

/** The object as it is written and with its amounts in plain digits, and each long number in it by itself. */
function targetsOf(sought: Sought): Target[] {
  const plain = withPlainAmounts(sought.object);
  const amounts = plain.match(LONG_NUMBER) ?? [];
  return [...new Set([sought.object, plain.trim(), ...amounts])].flatMap((object) => targetOf({ ...sought, object }));
}

function mentions(sentence: Word[], target: Target): boolean {
  const { words, parts, shortForms, cues, isName } = target;
  const placesOf = (own: Word): number[] => sentence.flatMap((word, at) => (isFormOf(word, own) ? at : []));
  const hasCue = cues.some((cue) => placesOf(cue).length > 0);
  const isMeant = (own: Word, at: number): boolean => !isNamesake(sentence, at, own, target, hasCue);

  const [only] = words;
  if (only && words.length === 1 && placesOf(only).some((at) => isMeant(only, at))) return true;
  if (words.length > 1 && words.every((own) => placesOf(own).length > 0)) return true;

  /** Whether the word is in no longer name or phrase, such as "Anna Kowalski" for "Anna Schmidt". */
  function standsAlone(at: number): boolean {
    const [before, word, after] = [sentence[at - 1], sentence[at], sentence[at + 1]];
    return [word?.isJoined ? before : undefined, after?.isJoined ? after : undefined].every((other) => {
      if (!other || other.term === "" || [...words, ...cues].some((own) => isFormOf(other, own))) return true;
      if (!isName) return other === after || BESIDE_A_NOUN.test(other.text);
      return other.case !== "capital" && (other.case !== "initial" || !isRareWord(other.text));
    });
  }
  const unspaced = shortForms.filter((form) => form.case === "unspaced");
  if (unspaced.length > 0 && unspaced.every((form) => placesOf(form).length > 0)) return true;
  return [...shortForms, ...parts].some((own) =>
    placesOf(own).some((at) => {
      const word = sentence[at] as Word;
      if (word.case === "unspaced") return hasCue && own === parts.at(-1);
      if (!isMeant(own, at) || !standsAlone(at)) return false;
      if (shortForms.includes(own)) return true;
      if (isName) return hasCue || (!target.isNamedAfter && (word.case === "capital" || !isEverydayWord(word.text)));
      const isHead = own === parts.at(-1);
      const isOwned = POSSESSIVE.test(sentence[at - 1]?.text ?? "");
      return (
        (hasCue && word.text === own.text) || (isHead && isOwned) || (word.text === own.text && isRareWord(word.text))
      );
    }),
  );
}

/** Whether a word that looks like `own` means something else: the fruit for the firm, or the firm for the fruit. */
function isNamesake(sentence: Word[], at: number, own: Word, { isName, isPlace }: Target, hasCue: boolean): boolean {
  const word = sentence[at] as Word;
  const before = sentence[at - 1]?.text ?? "";
  const isSame = word.text === own.text;
  if (!isName) {
    const looksNamed = word.case === "capital" && word.isEnglish && own.case === "lower";
    return looksNamed && !hasCue && isEverydayWord(own.text) && (!isSame || BEFORE_A_NAME.test(before));
  }
  if ((word.case !== "lower" && word.case !== "initial") || (hasCue && isSame)) return false;
  if (word.case === "initial" && word.isOwner) return false;
  const nearby = sentence.slice(Math.max(0, at - NEARBY_WORDS), at + NEARBY_WORDS);
  const isLowerOnPurpose =
    word.case === "lower" &&
    !PLACING.test(before) &&
    nearby.some((other) => other.case === "capital" || other.case === "initial");
  // The vocabulary lacks most everyday words of other scripts, so there the writer's capitals decide.
  if (!/^[a-z]/.test(own.text)) return isLowerOnPurpose && !hasCue && !isPlace;
  if (!isEverydayWord(own.text)) return false;
  const next = sentence[at + 1];
  if (describesNext(sentence, at) && !PLACING.test(before)) return true;
  // "Reading a book" is something that one does, and "Reading is loud" may be the town.
  if (word.text.endsWith("ing") && next?.isJoined && OPENS_AN_OBJECT.test(next.text) && !PLACING.test(before))
    return true;
  if (word.case === "initial") return MODAL.test(word.text) || word.text === `${own.text}s`;
  return !isSame || BEFORE_A_NOUN.test(before) || isLowerOnPurpose;
}

/** Whether a word only says what kind of thing the next is, as in "apple juice" and "Reading glasses". */
function describesNext(sentence: Word[], at: number): boolean {
  const [next, after] = [sentence[at + 1], sentence[at + 2]];
  if (!next?.isJoined || next.case !== "lower" || NO_NOUN.test(next.text) || OF_A_FIRM_OR_TOWN.test(next.term))
    return false;
  if (hasPlural(next.text)) return true;
  if (!isPlural(next.text)) return false;
  // "Apple pays" looks like a plural too. It is taken for one only if a verb follows, as in "Reading lamps are dear".
  return !mayBeVerb(next.text) || Boolean(after?.isJoined && AFTER_A_PLURAL.test(after.text));
}

/** Null if none of these objects can be told from unrelated text. */
export function mentionFinder(sought: Sought[]): MentionFinder | null {
  const byStem = new Map<string, Target[]>();
  const targets = sought.flatMap(targetsOf);
  for (const target of targets) {
    const keys = [target.words.find(isDistinctive) ?? target.words[0], ...target.parts, ...target.shortForms];
    for (const stem of new Set(keys.flatMap((word) => word?.stems ?? []))) addToGroup(byStem, stem, target);
  }
  if (byStem.size === 0) return null;
  const known: KnownRuns = new Map();
  const mayMention = mayHaveStem([...byStem.keys()]);
  function isMention(written: string): boolean {
    if (!mayMention(written)) return false;
    const sentence = wordsIn(written, known);
    const near = new Set<Target>();
    for (const { stems } of sentence) {
      for (const stem of stems) for (const target of byStem.get(stem) ?? []) near.add(target);
    }
    return [...near].some((target) => mentions(sentence, target));
  }
  const seeksNumber = targets.some(({ words }) => words.some(({ term }) => isNumber(term)));
  return (text) =>
    sentencesOf(text).filter(({ start, end }) => {
      const written = text.slice(start, end);
      const plain = seeksNumber ? withPlainAmounts(written) : written;
      return isMention(written) || (plain !== written && isMention(plain));
    });
}
