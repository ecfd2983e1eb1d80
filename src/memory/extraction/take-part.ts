import { truncate } from "@/contract/text";
import type { Position } from "@/db/schema/episodes";
import { sentencesOf } from "@/memory/core/text/sentences";
import { isSpoken, type Line } from "@/memory/log/transcript";
import { lineTokens } from "./render-lines";

/** An upper bound, which spares counting the tokens of all of a huge message for each part. */
const MOST_CHARS_PER_TOKEN = 16;
/** A part takes at least this much, so that it makes headway under any budget. */
const SHORTEST_STRETCH = 100;

export interface Part {
  lines: Line[];
  /** Where the next part starts, or null if this is the last. */
  next: Position | null;
}

/** What one call can read, starting at `from`. The parts of a transcript hold all its text, each character once. */
export function takePart(transcript: Line[], from: Position | null, tokens: number): Part {
  const lines: Line[] = [];
  let room = tokens;
  for (const line of remainder(transcript, from)) {
    const cost = line.text.length > tokens * MOST_CHARS_PER_TOKEN ? Number.POSITIVE_INFINITY : lineTokens(line);
    if (cost <= room) {
      lines.push(line);
      room -= cost;
      continue;
    }
    if (lines.length > 0) return { lines, next: { sequence: line.sequence, offset: line.start } };
    const text = line.text.slice(0, fittingLength(line, tokens));
    return { lines: [{ ...line, text }], next: { sequence: line.sequence, offset: line.start + text.length } };
  }
  return { lines, next: null };
}

function remainder(transcript: Line[], from: Position | null): Line[] {
  const { sequence, offset } = from ?? { sequence: 0, offset: 0 };
  return transcript
    .filter((line) => line.sequence >= sequence)
    .map((line) => (line.sequence === sequence ? { ...line, text: line.text.slice(offset), start: offset } : line))
    .filter(isSpoken);
}

/** How much of a line fits. It ends with a sentence, else a word, where that wastes under half of the room. */
function fittingLength(line: Line, tokens: number): number {
  let length = Math.min(line.text.length, tokens * MOST_CHARS_PER_TOKEN);
  while (length > SHORTEST_STRETCH) {
    const cost = lineTokens({ ...line, text: line.text.slice(0, length) });
    if (cost <= tokens) break;
    length = Math.floor((length * tokens * 0.95) / cost);
  }
  const text = truncate(line.text, Math.max(length, SHORTEST_STRETCH));
  const breaks = [sentencesOf(text).at(-1)?.start ?? 0, text.lastIndexOf(" ") + 1];
  return breaks.find((offset) => offset > text.length / 2) ?? text.length;
}
