import { stem } from "porter2";

/** Each line is a word, then its forms that no stemmer reaches. Forms that are also other words, such as "left", are left out. */
const LINES = `become became|begin began begun|break broke broken|bring brought|build built|buy bought|catch caught
choose chose chosen|come came|draw drew drawn|drink drank|drive drove driven|eat ate eaten|fall fell fallen|feed fed
feel felt|fight fought|find found|fly flew flown|forget forgot forgotten|get got gotten|give gave given|go went gone goes
grow grew grown|hear heard|hide hid hidden|hold held|keep kept|know knew known|lead led|learn learnt|lend lent|lose lost
make made|mean meant|meet met|pay paid|ride rode ridden|run ran|say said|see saw seen|seek sought|sell sold|send sent
shoot shot|show shown|sing sang sung|sit sat|sleep slept|speak spoke spoken|spend spent|stand stood|steal stole stolen
swim swam swum|take took taken|teach taught|tell told|think thought|throw threw thrown|understand understood
wake woke woken|wear wore worn|win won|write wrote written
child children|foot feet|man men|mouse mice|person people|tooth teeth|wife wives|woman women`;

/** People ask "what did I buy?" and tell "I bought". */
export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  LINES.split(/[|\n]/).flatMap((line) => {
    const [base = "", ...forms] = line.split(" ");
    return forms.map((form): [string, string] => [form, base]);
  }),
);

/** The scripts that leave no spaces between words, for a character class. */
export const UNSPACED_SCRIPTS =
  "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const LETTER = "[\\p{L}\\p{N}\\p{M}]";
const SPACED_LETTER = `(?:(?![${UNSPACED_SCRIPTS}])${LETTER})`;
const TOKEN = new RegExp(
  `((?:(?=${LETTER})[${UNSPACED_SCRIPTS}])+)|${SPACED_LETTER}+(?:'${SPACED_LETTER}+)*(?:\\+\\+|#)?|\\p{Extended_Pictographic}`,
  "gu",
);
const ASCII_TOKEN = /[a-z0-9]+(?:'[a-z0-9]+)*(?:\+\+|#)?/g;
const BEYOND_ASCII = /[^\p{ASCII}]/u;
/** Accents, and the optional vowel points of Hebrew and Arabic. The marks of Indic scripts are letters, and stay. */
const ACCENT = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]/g;
/** French and Italian join an article to its noun, as in "l'hôtel". */
const ELISION = /(?<![\p{L}\p{N}])(?:[cdjlmnst]|qu|un|(?:da|de|ne|su|a)ll)'(?=[aeiouhàâéèêîô]\p{L})/gu;
const IDEOGRAPH = /\p{sc=Han}|\p{sc=Hangul}/u;
/** A longer run of letters is a hash or encoded data, which its start identifies. */
const MAX_WORD_CHARS = 40;

/**
 * The words of a text in lower case and without accents. A script that leaves no spaces between words, or joins
 * particles to them, gives each pair of neighbouring characters, which needs no dictionary.
 */
export function wordsOf(text: string): string[] {
  const lower = text.toLowerCase().replaceAll("’", "'");
  const unelided = lower.includes("'") ? lower.replace(ELISION, "") : lower;
  if (!BEYOND_ASCII.test(unelided)) return unelided.match(ASCII_TOKEN) ?? [];
  return Array.from(foldWord(unelided).matchAll(TOKEN)).flatMap(([word, unspaced]) =>
    unspaced ? pairsOf(unspaced) : word,
  );
}

/** In lower case and without accents. */
export function foldWord(word: string): string {
  return word.normalize("NFKD").replace(ACCENT, "").normalize("NFC").toLowerCase().replaceAll("ß", "ss");
}

function pairsOf(run: string): string[] {
  const characters = [...run];
  if (characters.length === 1) return characters;
  const pairs = characters.slice(1).map((second, index) => characters[index] + second);
  return [...pairs, ...characters.filter((character) => IDEOGRAPH.test(character))];
}

/** The form under which a word is indexed: "drives" and "driving" share one. */
export function termOf(word: string): string {
  return stem(BASE_FORMS.get(word) ?? word.slice(0, MAX_WORD_CHARS));
}

/** The terms by which a text is found. */
export function keywordsOf(text: string): string[] {
  return wordsOf(text).map(termOf);
}
