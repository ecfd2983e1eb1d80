import { oneLine } from "@/contract/text";
import { formatDay } from "@/contract/time";
import type { NotePassage } from "./cut-note";

/**
 * A passage as the block shows it. Each of its lines starts with a bar, so that code keeps its shape and no
 * line can pass for one of the block's own.
 */
export function passageLines({ heading, text }: NotePassage): string {
  const lines = text.split(/\r\n|[\n\v\f\r\u0085\u2028\u2029]/).filter((line) => /\S/.test(line));
  // Without its bar, "user: I agree" would look like a quote, and "user likes tea" like a fact.
  const barred = lines.map((line) => `  | ${line.replace(/[^\P{Cc}\t]/gu, " ").trimEnd()}\n`).join("");
  return heading ? `- (${oneLine(heading)})\n${barred}` : `-${barred.slice(1)}`;
}

function quoted(title: string): string {
  return title && ` ${JSON.stringify(oneLine(title))}`;
}

/** The line above a note's passages. `shared` names the dataset, if it is not the user's. */
export function noteLine(title: string, writtenAt: number, shared: string | null): string {
  return `Note${quoted(title)}${shared === null ? "" : ` from shared${quoted(shared)}`}, ${formatDay(writtenAt)}:\n`;
}

export function pinnedNoteLine(title: string): string {
  return `Pinned note${quoted(title)}, not the user's words:\n`;
}
