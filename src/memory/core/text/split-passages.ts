import { safeCut } from "@/contract/text";
import { type Stretch, sentencesOf, trimmed } from "./sentences";

/** A message up to this long is one passage: a chat message says one thing, and is best quoted whole. */
const WHOLE_MESSAGE_CHARS = 400;
/** Sentences are gathered into a passage until the next would take it past this. */
const PASSAGE_CHARS = 200;
/** Less than this says too little by itself, so it stays with its neighbour. */
const MIN_PASSAGE_CHARS = 80;
/** A sentence longer than this is cut, at a space if it has one. */
const MAX_SENTENCE_CHARS = 400;

/** Cuts a text into runs of whole sentences, each short enough to be quoted. */
export function splitPassages(text: string): Stretch[] {
  const whole = trimmed(text, { start: 0, end: text.length });
  if (whole.end - whole.start <= WHOLE_MESSAGE_CHARS) return whole.start < whole.end ? [whole] : [];
  const passages: Stretch[] = [];
  for (const piece of sentencesOf(text).flatMap((sentence) => cutLong(text, sentence))) {
    const last = passages.at(-1);
    if (last && (isScrap(last) || piece.end - last.start <= PASSAGE_CHARS)) last.end = piece.end;
    else passages.push(piece);
  }
  const [before, last] = passages.slice(-2);
  if (before && last && isScrap(last)) passages.splice(-2, 2, { start: before.start, end: last.end });
  return passages;
}

function isScrap({ start, end }: Stretch): boolean {
  return end - start < MIN_PASSAGE_CHARS;
}

function cutLong(text: string, sentence: Stretch): Stretch[] {
  const pieces: Stretch[] = [];
  let { start } = sentence;
  while (sentence.end - start > MAX_SENTENCE_CHARS) {
    const space = text.slice(start, start + PASSAGE_CHARS).lastIndexOf(" ");
    const end = space >= MIN_PASSAGE_CHARS ? start + space : safeCut(text, start + PASSAGE_CHARS);
    pieces.push(trimmed(text, { start, end }));
    start = end;
  }
  pieces.push(trimmed(text, { start, end: sentence.end }));
  return pieces.filter((piece) => piece.start < piece.end);
}
