import { MemorySodaError } from "./errors";
import type { Options, Outputs } from "./types";

/** An archive's text, whole or in parts of any length, such as a file stream that is read as UTF-8. */
export type ArchiveText = string | Iterable<string> | AsyncIterable<string>;

type Piece = Options<"restoreArchive", "dataset">;
type State = Outputs["restoreArchive"];

/** Even if each takes three bytes, a piece fits in a request. */
const PIECE_CHARS = 1_000_000;

async function* piecesOf(text: ArchiveText): AsyncGenerator<{ text: string; offset: number; last: boolean }> {
  let held = "";
  let offset = 0;
  for await (const part of typeof text === "string" ? [text] : text) {
    if (typeof part !== "string") throw new MemorySodaError('An archive is text. Read its file as "utf8".');
    held += part;
    for (; held.length > PIECE_CHARS; offset += PIECE_CHARS) {
      yield { text: held.slice(0, PIECE_CHARS), offset, last: false };
      held = held.slice(PIECE_CHARS);
    }
  }
  yield { text: held, offset, last: true };
}

/** The first piece is always sent, and its answer says how much of the rest the server already has. */
export async function sendArchive(text: ArchiveText, send: (piece: Piece) => Promise<State>): Promise<State> {
  let state: State | undefined;
  for await (const piece of piecesOf(text)) {
    if (state && !piece.last && piece.offset + piece.text.length <= state.received) continue;
    state = await send({ ...piece, archiveId: state?.archiveId });
    if (state.status !== "receiving") break;
  }
  return state as State;
}
