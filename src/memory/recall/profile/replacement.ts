import { termOf } from "@/memory/core/text/keywords";
import { topicWordsOf } from "@/memory/core/text/languages";
import { anyOf, fold } from "@/memory/core/text/traits/cues";
import { LANGUAGES } from "@/memory/core/text/traits/english";
import { CONSTRAINT, INSTRUCTION, TRAIT } from "@/memory/core/text/traits/traits";

// When a later statement takes the place of an earlier one. "Reply in French from now on" and "English again, please"
// share no word, but both set the language, and a setting has one value. "Always cite your sources" and "You can stop
// citing sources" set nothing that is listed here, but the second withdraws something, and its terms are the first's.

/** What a statement is about. */
export interface Matter {
  traits: number;
  /** Bits for the entries of `SETTINGS` or `FOODS` that it names. */
  named: number;
  /** Its terms, less those that any statement of its kind may have. */
  terms: string[];
  /** The relative whom it is about, or null for the user. */
  person: string | null;
  /** What a withdrawal takes back without naming it: "forget all my instructions", or "forget that rule". */
  withdraws: "all" | "last" | null;
  /** The terms of what it turns down for something else: "tabs" in "Use spaces, not tabs". */
  rejects: string[];
  /** Whether it tells the assistant not to do something. */
  forbids: boolean;
}

function words(list: string): RegExp {
  return new RegExp(`(?<![a-zа-я])${anyOf(list)}(?![a-zа-я])`);
}

/** The things about a reply that have one value at a time. */
const SETTINGS = [
  words("(?:talk|speak)(?: to me)? (?:like|as if|normally)"),
  words(`(?<!(?:british|american|uk|us|plain|simple|australian|canadian) |(?:translat|correct|explain|check|fix)\\w* .{0,40})${anyOf(LANGUAGES)}(?! (?:spelling|words?|terms?|names?|food|recipes?|cuisine)),
    deutsch, englisch, franzosisch, spanisch, italienisch, espanol, castellano, ingles, frances, aleman, alemao, italiano, portugues, francais, anglais, espagnol, allemand,
    inglese, francese, spagnolo, tedesco, nederlands, engels, duits, frans, spaans, (?:русск|английск|немецк|французск|испанск)[а-я]+, [中英日法德俄][文语語], 日本語, フランス語, ドイツ語, 中国語`),
  words(
    "metri[cs]\\w{0,4}(?<!metrics), metriques?, imperial\\w*, miles, kilomet\\w+, km, cups, grams, ounces, us units, метрическ[а-я]+, 公制, 英制, メートル法",
  ),
  words("celsius, centigrade, fahrenheit"),
  words(`short(?:er)?, brief(?:er|ly)?, concise(?:ly)?, terse, long(?:er)?(?<!no longer|any longer), (?:detailed|thorough|in-depth) (?:answers|replies|responses), (?:in|more) detail, kurze?, knappe?, ausfuhrliche?,
    (?:cort|breve|larg|curt|long)[ao]?s, courtes, longues, brevi, kort, кратко, коротко, подробно, 简短, 简洁, 详细, 短く, 簡潔, 詳しく`),
  words(
    "(?:in)?formal(?:ly)?, casual(?:ly)?, duze?n?, sieze?n?, tutea\\w*, usted, (?:habla|trata)me de tu, tuto[iy]er?, vouvo[iy]er?, на (?:ты|вы), 敬語",
  ),
  words("emojis?, emoticons?, эмодзи, 表情, 絵文字"),
  words("bullets?, prose"),
  words("(?:british|american|uk|us|australian|canadian) (?:english|spellings?)"),
  words("dollars, euros, (?:prices?|costs?|amounts?) in \\w+, sterling, usd, eur, gbp, yen"),
  words("(?:12|24)[- ]hour, am/pm"),
  words("format dates, date format, dates (?:as|in)"),
];
/** The bit of the first entry in `SETTINGS`. */
const PERSONA = 1;

/** The diets that rule out meat, which replace each other, and then what they rule out. */
const FOODS = [
  words(
    "vegan\\w*, vegetari\\w+, vegetalien\\w*, veggie, pesc[aeo]tari\\w+, plant[- ]based, (?:веган|вегетариан)[а-я]*, 素, ベジタリアン, ヴィーガン, ビーガン",
  ),
  words(
    "meat, fish, seafood, chicken, beef, pork, bacon, \\w*fleisch, fisch, carne, pescado, pollo, peixe, pesce, viande, poisson, \\w*vlees, vis, мясо, рыбу, [肉鱼魚]",
  ),
  words("vegan\\w*, vegetalien\\w*, веган[а-я]*, ヴィーガン, ビーガン"),
  words("dairy, cheese, eggs?, milk"),
  words("alcohol, teetotal\\w*, wine, beer, drink(?=\\W*$| again)"),
];
const [MEATLESS, MEAT, VEGAN, DAIRY, ALCOHOL] = [1, 2, 4, 8, 16];

/** Words that say that something is an instruction or a constraint, and not which one. */
const GENERIC =
  words(`always, never, ever, now, future, forward, going, default, again, any ?more, any, longer, stop(?:ped)?, need, forget, ignore, scrap, cancel, drop, disregard, scratch,
  old, getting, quit, cut, bother, changed, said, told, ask(?:ed)?, rules?, instructions?, thing, use[sd]?, using, give, giving, include, including, provide, providing, add(?:ing)?, put(?:ting)?, keep, make, sure, want, wants, prefers?,
  answers?, answering, repl(?:y|ies|ying), respon(?:ds?|ses?|ding), every, all, only, actually, also, ok, okay, thanks, user, assistant, earlier, previous, mind, can'?t, cannot, out, turns, way, btw, remember, note,
  aller[gj]\\w+, alergi\\w+, intoleran\\w+, severe(?:ly)?, serious(?:ly)?, really, mild(?:ly)?, strict(?:ly)?, eat(?:s|ing)?, started, back, diet, free, follows?, outgr[eo]wn?, gr[eo]wn?, got, we're, isn't,
  immer, nie, mehr, musst, brauchst, siempre, nunca, sempre, toujours, jamais, altijd, nooit, всегда, никогда, больше, аллерги[а-я]+, [过過]敏, アレルギー`);
const ALL_GENERIC = new RegExp(GENERIC, "g");
const SWEEPING = words("all (?:of )?(?:my|the|those|previous|earlier)(?: \\w+)? (?:rules|instructions)");
const FORBIDS = words(
  `never, (?<!you )(?:don'?t|do not), no(?! need| longer), (?<!(?:can|may) )(?:stop|drop), avoid, enough, nie, hor auf, nunca, deja de, jamais, arrete, nooit, никогда, перестань`,
);
const INSTEAD = /(?<=\buse .{1,40})(?:, (?:not|never)| not| instead of| rather than) /;
const A_RULE = words("rule, instruction");
/** Enough to tell "cite" from "city", and to join "citing" to it in languages that have no stemmer here. */
const TERM_CHARS = 6;

export function matterOf(text: string, traits: number, person: string | null): Matter {
  const plain = fold(text);
  const patterns = traits & (INSTRUCTION | TRAIT.withdrawal) ? SETTINGS : FOODS;
  const named = patterns.reduce((bits, pattern, position) => bits | (+pattern.test(plain) << position), 0);
  const [terms = [], rejects = []] = (patterns === SETTINGS ? plain.split(INSTEAD) : [plain]).map((part) => {
    const topics = topicWordsOf(part.replace(ALL_GENERIC, " ")).filter(({ word }) => word !== person);
    return [...new Set(topics.map(({ word, stem }) => (stem ?? termOf(word)).slice(0, TERM_CHARS)))];
  });
  const isOfLast = terms.length === 0 && A_RULE.test(plain);
  const withdraws = traits & TRAIT.withdrawal ? (SWEEPING.test(plain) ? "all" : isOfLast ? "last" : null) : null;
  const forbids = rejects.length === 0 && FORBIDS.test(plain) && !A_RULE.test(plain);
  return { traits, named, terms, rejects, person, withdraws, forbids };
}

/** The share of `a`'s terms that `b` has too. */
function shareOf(a: Matter, b: Matter): number {
  return a.terms.length === 0 ? 0 : a.terms.filter((term) => b.terms.includes(term)).length / a.terms.length;
}

function replacesInstruction(later: Matter, earlier: Matter): boolean {
  const setsSame = (later.named & earlier.named) !== 0;
  if (later.rejects.length > 0) {
    if (!earlier.forbids && later.rejects.some((term) => earlier.terms.includes(term))) return true;
    if (!(later.traits & INSTRUCTION)) return false;
  }
  if (later.traits & TRAIT.withdrawal && later.named & earlier.named & PERSONA) return true;
  // "Stop using miles" does not take back "Always use metric", nor does "No more jokes" take back "Never tell jokes".
  const namesIt = shareOf(later, earlier) >= 0.5 && !(later.forbids && earlier.forbids);
  if (later.traits & TRAIT.withdrawal && (later.withdraws === "all" || namesIt)) return true;
  if (!(later.traits & earlier.traits & INSTRUCTION)) return false;
  if (setsSame && later.traits & TRAIT.instruction) return true;
  // The same again, or its opposite. Two rules for one occasion share many terms, so this asks for most of them.
  return Math.min(shareOf(later, earlier), shareOf(earlier, later)) >= 0.75;
}

function replacesConstraint(later: Matter, earlier: Matter): boolean {
  if (later.person !== earlier.person) return false;
  const isRepeated =
    (later.traits & earlier.traits & CONSTRAINT) === (earlier.traits & CONSTRAINT) && shareOf(earlier, later) === 1;
  if (isRepeated) return true;
  // Ending one allergy of a list must not end the rest, so then both statements stay.
  if (earlier.traits & TRAIT.allergy) return (later.traits & TRAIT.allergyEnded) !== 0 && shareOf(earlier, later) === 1;
  if (earlier.traits & TRAIT.access) return (later.traits & TRAIT.accessEnded) !== 0 && shareOf(later, earlier) >= 0.5;
  const both = later.named & earlier.named;
  if (later.traits & TRAIT.diet) return (both & MEATLESS) !== 0 && earlier.terms.length <= 2;
  if (!(later.traits & TRAIT.dietEnded)) return false;
  if (earlier.named & MEATLESS && later.named & (MEATLESS | MEAT | (earlier.named & VEGAN ? DAIRY : 0))) return true;
  return (both & ALCOHOL) !== 0 || shareOf(earlier, later) === 1;
}

/** For each thing that a person has one of, the traits that give it a new value or none. */
const SINGLE_VALUED = [TRAIT.name, TRAIT.speaks, TRAIT.home | TRAIT.homeEnded, TRAIT.work | TRAIT.workEnded];

export function replaces(later: Matter, earlier: Matter): boolean {
  if (earlier.traits & CONSTRAINT) return replacesConstraint(later, earlier);
  if (earlier.traits & INSTRUCTION || earlier.rejects.length > 0) return replacesInstruction(later, earlier);
  // "Drop the Chief" takes back "Call me Chief".
  if (
    earlier.traits & TRAIT.name &&
    later.traits & TRAIT.withdrawal &&
    later.terms.includes(earlier.terms.at(-1) ?? "")
  )
    return true;
  if (earlier.traits & TRAIT.dietEnded) return (later.traits & TRAIT.diet) !== 0 && (later.named & MEATLESS) !== 0;
  return SINGLE_VALUED.some((traits) => earlier.traits & traits && later.traits & traits);
}

/** Whether an ending tells something about a constraint that is still shown, as when one of three allergies is gone. */
export function qualifies(ending: Matter, earlier: Matter): boolean {
  const kind =
    (ending.traits & TRAIT.allergyEnded ? TRAIT.allergy : 0) | (ending.traits & TRAIT.dietEnded ? TRAIT.diet : 0);
  return (earlier.traits & kind) !== 0 && ending.person === earlier.person && shareOf(ending, earlier) > 0;
}
