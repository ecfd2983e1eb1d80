import { SodaError } from "@/contract/errors";
import { type MessageBody, type Piece, piecesOf } from "@/contract/messages/pieces";
import { safeCut, truncate } from "@/contract/text";

/** `m12` is the text of message 12, `m12.2` that of its second piece, and `m12.json` the message as it was sent. */
export interface Ref {
  sequence: number;
  part: string | undefined;
}

export function messageRef(sequence: number): string {
  return `m${sequence}`;
}

export function pieceRef(sequence: number, pieces: Piece[], index: number): string {
  return pieces.length === 1 ? messageRef(sequence) : `${messageRef(sequence)}.${index + 1}`;
}

export function parseRef(ref: string): Ref {
  const [, sequence, part] = /^m?(\d{1,9})(?:\.(\d{1,9}|json))?$/.exec(ref) ?? [];
  if (!sequence) throw new SodaError("not_found", "No such reference. A reference looks like m12 or m12.2.");
  return { sequence: Number(sequence), part };
}

export function wholeText(pieces: Piece[]): string {
  return pieces.map((piece) => piece.text).join("\n");
}

/** Undefined if the message has no such part. */
export function referredText(body: MessageBody, { part }: Ref): string | undefined {
  if (part === "json") return JSON.stringify(body);
  const pieces = piecesOf(body);
  return part === undefined ? wholeText(pieces) : pieces[Number(part) - 1]?.text;
}

/** At most `chars` of the text's own characters: its head and its tail. */
export function headAndTail(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const head = truncate(text, Math.ceil(chars / 2));
  const tailStart = text.length - Math.floor(chars / 2);
  return `${head} … ${text.slice(safeCut(text, tailStart) === tailStart ? tailStart : tailStart + 1)}`;
}
