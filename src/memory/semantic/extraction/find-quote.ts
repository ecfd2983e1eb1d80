import { oneLine } from "@/contract/text";
import type { Stretch } from "../../text/sentences";

/** A longer "quote" is a copy of the message, and its start serves to find the place. */
const MOST_QUOTE_CHARACTERS = 600;
const ALIKE = ["'‘’", '"“”„', "-–—"];
/** Quotation marks that follow a colon, as in `Tidy this note: 'I have asthma.'` */
const PASTED =
  /[:：]\s*(?:"[^"]{1,2000}"|“[^”]{1,2000}”|«[^»]{1,2000}»|「[^」]{1,2000}」|['‘](?:[^'’]|['’](?=\p{L})){1,2000}['’])/gu;
/** Above the longest match of `PASTED`. Only text this near a quote is searched. */
const PASTED_REACH = 2100;

function patternOf(character: string): string {
  if (character === " ") return "[\\s\\p{Cc}]+";
  const alike = ALIKE.find((group) => group.includes(character));
  return alike ? `[${alike}]` : character.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
}

/** Where a quote stands in a text. Models change case, spacing and curly quotes as they copy, and nothing else passes. */
export function findQuote(text: string, quote: string): Stretch | null {
  const characters = [...oneLine(quote)].slice(0, MOST_QUOTE_CHARACTERS);
  const wanted = characters.join("");
  if (!/[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(wanted)) return null;
  const exact = text.indexOf(wanted);
  if (exact >= 0) return { start: exact, end: exact + wanted.length };
  const match = new RegExp(characters.map(patternOf).join(""), "iu").exec(text);
  return match && { start: match.index, end: match.index + match[0].length };
}

/** Whether a stretch lies inside words that the speaker set off as someone else's, where "I" is not the speaker. */
export function isPasted(text: string, { start, end }: Stretch): boolean {
  const from = Math.max(start - PASTED_REACH, 0);
  const nearby = Array.from(text.slice(from, end + PASTED_REACH).matchAll(PASTED));
  return nearby.some(({ 0: pasted, index }) => from + index < start && end <= from + index + pasted.length);
}
