import { isRecord, type MessageBody, type Piece, partsOf, piecesOf, roleOf } from "./pieces";
import { speakerOf } from "./spoken-text";

function attachment(part: unknown): unknown {
  if (!isRecord(part)) return part;
  const { providerOptions: _options, providerMetadata: _metadata, cache_control: _mark, ...content } = part;
  return content;
}

function gistOf(body: MessageBody, piece: Piece): unknown {
  if (piece.kind === "media") return attachment(partsOf(body)[piece.partIndex ?? -1]);
  // Apps write a call's arguments out again, in their schema's order, and trim old results.
  if (piece.kind === "call") return [piece.link?.id, piece.text.replace(/\s+/g, "").split(/[{},]/).sort()];
  return piece.link?.id ?? piece.text;
}

/**
 * Equal for two copies of one message. An app that sends its history again moves cache marks, drops reasoning, and
 * turns a string into a text part, and none of that is an edit.
 */
export function messageGist(body: MessageBody): unknown[] {
  const pieces = piecesOf(body);
  const text = pieces.flatMap((piece) => (piece.kind === "text" ? [piece.text] : [])).join("");
  const rest = pieces
    .filter(({ kind }) => ["media", "call", "result"].includes(kind))
    .map((piece) => gistOf(body, piece));
  return [roleOf(body), speakerOf(body), text.trim(), rest];
}
