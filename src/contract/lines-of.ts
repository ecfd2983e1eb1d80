import { SodaError } from "./errors";

/** Far above the longest line that a request's limit allows a row, and far below the longest string. */
const LONGEST_LINE = 64 * 1024 * 1024;

/** Splits at line feeds alone. Node's readline also splits at U+2028, which JSON leaves unescaped. */
export async function* linesOf(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let open = "";
  let count = 0;
  for await (const piece of pieces) {
    const lines = piece.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    count += lines.length;
    yield* lines;
    if (open.length > LONGEST_LINE) throw new SodaError("too_large", `Line ${count + 1} is longer than 64 MB.`);
  }
  if (open !== "") yield open;
}
