import { piecesOf } from "@/contract/messages/pieces";
import type { Shown } from "./show-message";

/** The lines that can open a recall's block, and those that can follow. */
const BLOCK_START =
  /Known facts about the user, most relevant first\.|# (PROFILE of the user|QUOTES|(NOTES|SHARED FACTS) .{0,300})/;
const BLOCK_LINE = /# (FACTS .*|ENTITIES)|(- | {2}\| ).*|(Note|Pinned note)\b.*:|\d{4}-\d\d-\d\d/;
const BLOCK = new RegExp(`(${BLOCK_START.source})\n((${BLOCK_LINE.source})?\n){0,10000}`, "g");

/** A statement of the present, such as "Today is Monday, May 4" or "Current time: 2026-05-04T09:30Z". */
const PRESENT = /\b(today( is|:)|(today['’]s date|current (date and time|datetime|date|time))( is)?|it is now)/;
const WEEKDAY = /(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?/;
const MONTH = /(jan|febr?)(uary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sept?|nov|dec)(ember)?|oct(ober)?/;
const TIME_PART = /\d[\dTZ]{0,20}(st|nd|rd|th|[ap]m)?|[ap]m|at|of|utc|gmt/;
const DATE_WORD = [WEEKDAY, MONTH, TIME_PART].map(({ source }) => source).join("|");
const PRESENT_DATE = new RegExp(String.raw`${PRESENT.source}([\s,.:/+-]{1,3}(${DATE_WORD})\b){1,30}`, "gi");

/** What stays the same in a system message that an app writes anew for each turn. */
function fixedText({ body }: Shown): string {
  const text = piecesOf(body).map((piece) => piece.text);
  return `${text.join("\n")}\n`.replace(BLOCK, "").replace(PRESENT_DATE, "$1").replace(/\s+/g, " ").trim();
}

/**
 * Leaves out each system message that a later one repeats with another date or another recall block:
 *
 *     Be brief. Today is 4 May.    left out
 *     Never mention prices.
 *     Be brief. Today is 5 May.
 *
 * Any other difference may be a rule of its own, so both messages stay.
 */
export function withoutOutdated(system: Shown[]): Shown[] {
  if (system.length < 2) return system;
  const latest = new Set(new Map(system.map((message) => [fixedText(message), message])).values());
  return system.filter((message) => latest.has(message));
}
