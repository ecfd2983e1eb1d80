import { estimateTokens } from "@/contract/estimate-tokens";
import { oneLine } from "@/contract/text";
import { formatTime, MINUTE_MS } from "@/contract/time";
import type { Line } from "@/memory/log/transcript";

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
/** Any id takes no more room than this one. */
const WIDEST_ID = 1000;

/** The time on the speaker's own clock, with the weekday that "last Friday" is counted from. */
function localTime({ createdAt, utcOffset }: Line): string {
  const time = formatTime(createdAt, utcOffset);
  const day = time.slice(0, 10);
  return `${WEEKDAYS[new Date(day).getUTCDay()]} ${day} ${time.slice(11, 16)}`;
}

/** One line of JSON, so that no text can pass for another speaker, another message or a heading. */
function renderLine(line: Line, id: number | undefined, isTimed: boolean): string {
  const name = line.speaker === line.role ? undefined : line.speaker;
  return JSON.stringify({
    id,
    role: line.role,
    name,
    time: isTimed ? localTime(line) : undefined,
    text: oneLine(line.text),
  });
}

/** A line has a time unless the last time that was shown is of the same day and under an hour before. Its id is its place. */
export function renderLines(lines: Line[], hasId: (line: Line) => boolean = () => false): string[] {
  let timed: Line | undefined;
  return lines.map((line, index) => {
    const isSameDay = timed && localTime(timed).slice(0, -6) === localTime(line).slice(0, -6);
    if (!isSameDay || Math.abs(Number(line.createdAt) - Number(timed?.createdAt)) >= 60 * MINUTE_MS) timed = line;
    return renderLine(line, hasId(line) ? index + 1 : undefined, timed === line);
  });
}

export function lineTokens(line: Line): number {
  return estimateTokens(renderLine(line, WIDEST_ID, true)) + 1;
}

/** A prompt's input, from headings and their lines. A section with no lines is left out. */
export function renderSections(sections: Record<string, string[]>): string {
  return Object.entries(sections)
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => `# ${heading}\n${lines.join("\n")}`)
    .join("\n\n");
}

/** The first of `lines` that fit in `tokens` together. */
export function linesWithin(lines: string[], tokens: number): string[] {
  let room = tokens;
  return lines.filter((line) => {
    room -= estimateTokens(line) + 1;
    return room >= 0;
  });
}
