/**
 * What one language's speakers say. Each cue is a list of regular expressions, which match whole words as `fold` gives
 * them. What a group captures must have been written with a capital.
 */
export interface Cues<Cue = string[]> {
  /** Short words by which the language is recognised. */
  common: Cue;
  /** Every instruction and statement below but a preference holds one of these, so most sentences need no closer look. */
  hint?: Cue;
  /** Dropped from the start of a clause before instructions are sought: "ok, could you please". */
  courtesy: Cue;
  /** An instruction that is meant to last: "always answer in metric". */
  instruction: Cue;
  /** An instruction on style that lasts unless it comes with a request: "answer in French". */
  style: Cue;
  /** Ties an instruction to a subject: "when I ask about". */
  condition: Cue;
  /** Ties an instruction to the task at hand: "for this email". */
  oneOff: Cue;
  /** Takes an instruction back: "you can stop". */
  withdrawal: Cue;

  allergy: Cue;
  diet: Cue;
  access: Cue;
  name: Cue;
  speaks: Cue;
  home: Cue;
  work: Cue;
  allergyEnded: Cue;
  dietEnded: Cue;
  accessEnded: Cue;
  homeEnded: Cue;
  workEnded: Cue;
  preference: Cue;

  health: Cue;
  money: Cue;
  intimate: Cue;
  legal: Cue;
  secret: Cue;
  /** Says that the whole message is told in confidence: "I haven't told anyone". */
  confided?: Cue;

  /** Dropped before statements are sought, so that their cues need not allow for it: "I'm *really very* allergic". */
  adverb?: Cue;
  /** Earlier in its clause, makes a statement supposed, reported or denied: "if", "she said". */
  unreal: Cue;
  /** Starts a clause that is stated whatever came before: "but", "because". */
  conjunction: Cue;
  /** Opens a new clause, where other words after a comma or an "and" go on with a list. */
  clause: Cue;
  /** A child or a partner. */
  relative: Cue;
  /** Makes the rest of the text a story, or someone else's words: "let's pretend", "translate this:". */
  fiction: Cue;
  /** Words that say nothing, however many follow each other: "ok", "thanks". */
  pleasantry: Cue;
  /** Opens a request or a question. */
  request: Cue;
  /** Shows that a request also tells something: "my", "I've". */
  telling: Cue;
}

/** One regular expression that matches any of the words or phrases, which are separated by commas. */
export function anyOf(list: string): string {
  return `(?:${list.trim().split(/,\s+/).join("|")})`;
}

const BEYOND_ASCII = /[^\p{ASCII}]/u;

/** In lower case, without accents and with plain apostrophes. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  if (!BEYOND_ASCII.test(lower)) return lower;
  return lower
    .normalize("NFKD")
    .replace(/(?<=[a-zе])[\u0300-\u036f]+|[¿¡]/g, "")
    .normalize("NFC")
    .replaceAll("’", "'")
    .replaceAll("ß", "ss")
    .replaceAll("œ", "oe");
}
