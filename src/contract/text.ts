/** Replaces what Postgres cannot store (NUL, half a surrogate pair). The length stays, so offsets stay true. */
export function storableText(text: string): string {
  return text.toWellFormed().replaceAll("\0", " ");
}

/** The offset at or before `offset` where a cut leaves no surrogate pair split. */
export function safeCut(text: string, offset: number): number {
  return offset > 0 && (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}

/** At most the first `chars` characters, with no surrogate pair split. */
export function truncate(text: string, chars: number): string {
  return text.slice(0, safeCut(text, chars));
}

/** Text on one line, so that it cannot forge a line or a heading of whatever it is written into. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]{2,}|[^\S ]|\p{Cc}/gu, " ").trim();
}
