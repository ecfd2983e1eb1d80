import { oneLine } from "@/contract/text";
import type { Stretch } from "@/memory/core/text/sentences";

/** A longer "quote" is a copy of the message, and its start serves to find the place. */
const MOST_QUOTE_CHARACTERS = 600;
const ALIKE = ["'‘’", '"“”„', "-–—"];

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
