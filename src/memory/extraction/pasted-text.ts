import { wordsOf } from "@/memory/core/text/keywords";
import { overlaps, type Stretch } from "@/memory/core/text/sentences";
import { termsOf } from "@/memory/facts/claims/terms";
import type { Wording } from "@/memory/facts/claims/wording";

// No pair holds its own opening mark, which keeps the search linear.
const SET_OFF = new RegExp(
  [
    /(?<![\p{L}\p{N}])"(?=\S)[^"]+"(?!\p{L})/u,
    /“[^“”]+”|«[^«»]+»|「[^「」]+」/u,
    // Not the apostrophes of "the '90s" or "rock 'n' roll".
    /(?:(?<=[:：]\s?)['‘]|(?<!\S)['‘](?=\p{Lu}))[^'‘’]+(?:(?<=\p{L})['’](?=\p{L})[^'‘’]+)*['’](?!\p{L})/u,
    /^> .*(?:\r?\n>.*)*/mu,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gmu",
);
const AFTER_COLON = /[:：]\s*$/;
const FIRST_PERSON = /\b(?:I|[Mm]y|[Mm]e|[Ww]e|[Oo]ur)\b/;
const OWN_SPEECH = /\bI (?:\w+ )?(?:said|say|told|tell|answered|replied)(?: \w+){0,2}[,:]? $/;
const LEAD_CHARS = 60;

/** Whether a claim about the speaker rests on words that they set off as someone else's, where "I" is not they. */
export function restsOnPastedText(text: string, cited: Stretch, { predicate, object }: Wording): boolean {
  const objectWords = new Set(wordsOf(object));
  const claimed = new Set(termsOf(`${predicate} ${object}`));
  return Array.from(text.matchAll(SET_OFF)).some(({ 0: pasted, index: start }) => {
    const end = start + pasted.length;
    if (!overlaps(cited, { start, end })) return false;
    const lead = text.slice(Math.max(start - LEAD_CHARS, 0), start);
    const isTitle = wordsOf(pasted).every((word) => objectWords.has(word));
    if (isTitle || OWN_SPEECH.test(lead)) return false;

    const around = `${text.slice(cited.start, start)} ${text.slice(end, cited.end)}`;
    if (wordsOf(around).length === 0 && (AFTER_COLON.test(lead) || pasted.startsWith(">"))) return true;
    return FIRST_PERSON.test(pasted) && !termsOf(around).some((term) => claimed.has(term));
  });
}
