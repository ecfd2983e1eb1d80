import { stemmer as stemArabic } from "@orama/stemmers/arabic";
import { stemmer as stemDutch } from "@orama/stemmers/dutch";
import { stemmer as stemFinnish } from "@orama/stemmers/finnish";
import { stemmer as stemFrench } from "@orama/stemmers/french";
import { stemmer as stemGerman } from "@orama/stemmers/german";
import { stemmer as stemItalian } from "@orama/stemmers/italian";
import { stemmer as stemPortuguese } from "@orama/stemmers/portuguese";
import { stemmer as stemRussian } from "@orama/stemmers/russian";
import { stemmer as stemSpanish } from "@orama/stemmers/spanish";
import { stemmer as stemSwedish } from "@orama/stemmers/swedish";
import { stopwords as arabic } from "@orama/stopwords/arabic";
import { stopwords as dutch } from "@orama/stopwords/dutch";
import { stopwords as finnish } from "@orama/stopwords/finnish";
import { stopwords as french } from "@orama/stopwords/french";
import { stopwords as german } from "@orama/stopwords/german";
import { stopwords as italian } from "@orama/stopwords/italian";
import { stopwords as japanese } from "@orama/stopwords/japanese";
import { stopwords as mandarin } from "@orama/stopwords/mandarin";
import { stopwords as portuguese } from "@orama/stopwords/portuguese";
import { stopwords as russian } from "@orama/stopwords/russian";
import { stopwords as spanish } from "@orama/stopwords/spanish";
import { stopwords as swedish } from "@orama/stopwords/swedish";
import { groupBy } from "@/contract/group-by";
import { foldWord, wordsOf } from "./keywords";

// Stored text is indexed in one way whatever its language, so a wrong guess can never hide an exact match. Only a
// query is read in its own language: "¿Dónde vivo?" loses "dónde", and "vivo" also finds "vivimos" through "viv".

export interface Language {
  code: "en" | "de" | "es" | "fr" | "it" | "pt" | "nl" | "sv" | "fi" | "ru" | "ar" | "zh" | "ja";
  /** Words that shape a question without saying what it is about, as `wordsOf` gives them. */
  stopWords: ReadonlySet<string>;
  /** Null where the index needs no help: it stems English itself, and Chinese and Japanese go by characters. */
  stem: ((word: string) => string) | null;
}

/** @param more Question words to add to `listed`, which was compiled from documents and lacks many of them. */
function language(code: Language["code"], stem: Language["stem"], listed: string[], more = ""): Language {
  return { code, stem, stopWords: new Set([...listed, ...more.split(/\s+/)].map(foldWord)) };
}

const ENGLISH = language(
  "en",
  null,
  [],
  `a an the this that these those some any each both other such
  i me my mine myself we us our you your he him his she her it its they them their
  i'm i've i'd i'll it's that's what's who's where's don't didn't doesn't
  what which who whom whose when where why how
  am is are was were be been being do does did done doing have has had having
  can could will would shall should might must
  of in on at to for from by with about as into over after before during between through up out
  and or but if so than then because while not no there also very just many much please`,
);

/** Of two that fit a text equally, the earlier is taken. */
const LANGUAGES: Language[] = [
  ENGLISH,
  // Only the short words of the published list are used. Its longer ones include "trabajo" and "cuenta", which carry
  // meaning.
  language(
    "es",
    stemSpanish,
    spanish.filter((word) => word.length <= 3 && !["día", "dia", "dos", "fin", "mal", "sol"].includes(word)),
    `dónde cuándo cómo cuál cuáles quién quiénes cuánto cuánta cuántos cuántas para pero porque sobre entre desde hasta
    este esta estos estas está están estoy eran fueron tengo tiene tienen puedo puedes unos unas favor`,
  ),
  language(
    "de",
    stemGerman,
    german,
    "wer wen wem wessen wann warum wieso woher wohin wieviel viele wurde wurden bitte",
  ),
  language("fr", stemFrench, french, "où quand comment combien pourquoi quoi lequel laquelle a peux peut plaît"),
  language("pt", stemPortuguese, portuguese, "onde quais quanto quanta quantos quantas porque posso pode favor"),
  language("it", stemItalian, italian, "quando cosa qual quali posso puoi favore"),
  language("nl", stemDutch, dutch, "waar wanneer waarom welk welke hoeveel jij jouw alsjeblieft"),
  language("sv", stemSwedish, swedish),
  language("fi", stemFinnish, finnish, "milloin miten kuinka"),
  language(
    "ru",
    stemRussian,
    russian.filter((word) => !["жизнь", "человек"].includes(word)),
    "сколько почему откуда какие какое каком какого какую каких моё мои моей моего пожалуйста",
  ),
  language("ar", stemArabic, arabic),
  language("zh", null, mandarin),
  language("ja", null, japanese),
];

const KANA = /[\p{sc=Hiragana}\p{sc=Katakana}]/u;

/** For each stop word, the places in `LANGUAGES` of those that have it. */
const VOTES = groupBy(
  LANGUAGES.flatMap(({ stopWords }, place) => [...stopWords].map((word) => ({ word, place }))),
  ({ word }) => word,
);

/** The language that most of a text's stop words belong to. With none, that of its script, or else English. */
export function languageOf(text: string): Language {
  const byScript = KANA.test(text) ? "ja" : /\p{sc=Cyrillic}/u.test(text) ? "ru" : "en";
  // One foreign stop word in plain ASCII is more often English, as in "my son" or "in C".
  const lead = /^\p{ASCII}*$/u.test(text) ? 1.5 : 0.5;
  const votes = LANGUAGES.map(({ code }) =>
    code === byScript ? lead : byScript === "ja" && code === "zh" ? -Infinity : 0,
  );
  for (const word of wordsOf(text))
    for (const { place } of VOTES.get(word) ?? []) votes[place] = (votes[place] as number) + 1;
  return LANGUAGES[votes.indexOf(Math.max(...votes))] ?? ENGLISH;
}

export interface TopicWord {
  /** As `wordsOf` gives it. */
  word: string;
  /** What its other forms begin with, where the index does not already join them. */
  stem: string | null;
}

const WRITTEN_WORD = /[\p{L}\p{M}]+/gu;
const SHORTEST_STEM = 3;
/** "I" and the polite "you" are capitalised anywhere, and are no names. */
const ALWAYS_CAPITALISED = /^(?:I|Sie|Ihnen|Ihre?[mnrs]?|Du|Lei|Вы|Вас|Вам)$/u;

/** The words that are capitalised inside a sentence, as "Will" and "US" are in "Did Will visit the US?". */
function namesIn(text: string): Set<string> {
  const written = Array.from(text.matchAll(WRITTEN_WORD));
  // A title or a shout capitalises every word.
  if (!written.some(([word]) => /^\p{Ll}/u.test(word))) return new Set();
  const names = written.filter(({ 0: word, index }) => {
    const isInside = /[\p{L}\p{N},] +$/u.test(text.slice(Math.max(0, index - 4), index));
    return isInside && /^\p{Lu}./u.test(word) && !ALWAYS_CAPITALISED.test(word);
  });
  return new Set(names.map(([word]) => foldWord(word)));
}

/** The words that say what a query is about. It is empty for one such as "Who is it?". */
export function topicWordsOf(text: string, { stopWords, stem }: Language = languageOf(text)): TopicWord[] {
  const names = namesIn(text);
  // A stemmer needs the accents, which the index has dropped.
  const asWritten = new Map(stem ? text.match(WRITTEN_WORD)?.map((word) => [foldWord(word), word.toLowerCase()]) : []);
  return wordsOf(text)
    .filter((word) => !stopWords.has(word) || names.has(word))
    .map((word) => {
      const written = asWritten.get(word);
      const root = stem && written ? foldWord(stem(written)) : "";
      return { word, stem: root.length >= SHORTEST_STEM ? root : null };
    });
}

/** Each pattern is a place, from the first on, in the languages above. */
const ORDINALS = [
  /^(?:first|1st|erste[mnrs]?|primer[oa]?|premiere?|prim[oa]|primeir[oa]|eerste|перв(?:ыи|ая|ое|ую)|第一)$/,
  /^(?:second[eoa]?|2nd|zweite[mnrs]?|segund[oa]|deuxieme|tweede|втор(?:ои|ая|ое|ую)|第二)$/,
  /^(?:third|3rd|dritte[mnrs]?|tercer[oa]?|troisieme|terz[oa]|terceir[oa]|derde|трет(?:ии|ья|ье|ью)|第三)$/,
  /^(?:fourth|4th|vierte[mnrs]?|cuart[oa]|quatrieme|quart[oa]|vierde|четверт(?:ыи|ая|ое|ую)|第四)$/,
  /^(?:fifth|5th|funfte[mnrs]?|quint[oa]|cinquieme|vijfde|пят(?:ыи|ая|ое|ую)|第五)$/,
  /^sixth$/,
  /^seventh$/,
  /^eighth$/,
  /^ninth$/,
  /^tenth$/,
];
const NUMBERED_PLACE = /\b(\d{1,3})(?:st|nd|rd|th)\b|(?:#|\b(?:number|no\.|option|step|item|point) )(\d{1,3})\b/i;

/** The place in a list that a query asks for, as in "the second restaurant" or "option 3". */
export function listPlaceIn(text: string): number | null {
  const [, ordinal, number] = NUMBERED_PLACE.exec(text) ?? [];
  if (ordinal ?? number) return Number(ordinal ?? number);
  const words = wordsOf(text);
  return ORDINALS.findIndex((pattern) => words.some((word) => pattern.test(word))) + 1 || null;
}
