import { chinese, japanese } from "./chinese-japanese";
import type { Cues } from "./cues";
import { english } from "./english";
import { dutch, german } from "./german-dutch";
import { french, italian, portuguese, spanish } from "./romance";
import { russian } from "./russian";

/** A language's cues, ready to match. */
export type Language = Cues<RegExp>;

/** What comes before and after a whole word. `\b` knows only Latin letters. */
const EDGES = { latin: ["\\b", "\\b"], cyrillic: ["(?<![а-я])", "(?![а-я])"], unspaced: ["", ""] } as const;
/** Where some cues must start, in place of any word's start. */
const STARTS: Partial<Cues<string>> = { clause: "^", courtesy: "(?<=^|[:;,–—-] ?|now on |future |forward )" };
/** These are only tested for. The rest are also replaced or listed, which needs the `g` flag. */
const TESTED =
  /^(?:common|hint|instruction|style|condition|oneOff|withdrawal|health|money|intimate|legal|secret|confided|unreal|clause|relative|request|telling)$/;

function compile(cues: Cues, script: keyof typeof EDGES): Language {
  const [before, after] = EDGES[script];
  const language = {} as Language;
  for (const [key, patterns] of Object.entries(cues) as [keyof Cues, string[]][]) {
    const source = `${STARTS[key] ?? ""}${before}(?:${patterns.join("|")})${key === "courtesy" ? "" : after}`;
    language[key] = new RegExp(
      script === "cyrillic" ? source.replaceAll("\\w", "[а-яa-z\\d]") : source,
      TESTED.test(key) ? "" : "g",
    );
  }
  return language;
}

const ENGLISH = compile(english, "latin");
const ONLY_ENGLISH = [ENGLISH];
const OTHERS = [
  ...[german, dutch, spanish, french, portuguese, italian].map((cues) => compile(cues, "latin")),
  compile(russian, "cyrillic"),
  ...[chinese, japanese].map((cues) => compile(cues, "unspaced")),
];
const OTHER_SCRIPT = /[а-я\u3040-\u30ff\u4e00-\u9fff]/;

/**
 * The languages that a folded sentence may be in. A sentence is too short to tell Spanish from Portuguese, and a
 * needless language costs only time.
 */
export function languagesOf(sentence: string): Language[] {
  if (ENGLISH.common.test(sentence) && !OTHER_SCRIPT.test(sentence)) return ONLY_ENGLISH;
  return [ENGLISH, ...OTHERS.filter(({ common }) => common.test(sentence))];
}
