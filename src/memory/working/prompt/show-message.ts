import { type MessageBody, type Piece, piecesOf, roleOf } from "@/contract/messages/pieces";
import { withPieceText } from "@/contract/messages/rewrite";
import type { CompactionSettings } from "@/contract/settings/compaction";
import { chunk, isReadBackTool, type Reference, threadHits } from "@/contract/working-memory";
import { headAndTail, pieceRef } from "../references/ref";
import { messageTokens } from "./message-tokens";

/** A message as a prompt shows it. */
export interface Shown {
  sequence: number;
  body: MessageBody;
  tokens: number;
  setAside: Reference[];
}

/** About the length of the note under a preview. */
const NOTE_CHARS = 120;

const NOTE = /\n\[Preview of \d+ characters\. [^\n]*\]$/;

/** Room for the JSON around a chunk that was read back. */
const ENVELOPE_CHARS = 100;

const readBackShape = chunk.strict().or(threadHits.strict());

/** Differs whenever `showMessage` could give another result. */
export function showingKey(settings: CompactionSettings): string {
  const counting = [Number(settings.enableTokenCounting), settings.maxContextWindow];
  const previewing = [settings.externalizeAtChars, settings.previewChars, settings.viewInlineChars];
  return [...counting, ...(settings.enabled ? previewing : [])].join(" ");
}

function setAside(
  message: Omit<Shown, "tokens">,
  settings: CompactionSettings,
  isTooLong: (piece: Piece) => boolean,
): Shown {
  const { sequence } = message;
  const pieces = piecesOf(message.body);
  const references = [...message.setAside];
  let { body } = message;
  for (const [index, piece] of pieces.entries()) {
    if (!isTooLong(piece)) continue;
    const ref = pieceRef(sequence, pieces, index);
    if (message.setAside.some((known) => known.ref === ref)) continue;
    const chars = piece.text.length;
    const note = `[Preview of ${chars} characters. For the rest, use readReference with ref "${ref}", or searchThread.]`;
    const previewed = withPieceText(body, piece, `${headAndTail(piece.text, settings.previewChars)}\n${note}`);
    if (previewed === body) continue;
    body = previewed;
    references.push({ ref, sequenceNumber: sequence, chars });
  }
  return { sequence, body, tokens: messageTokens(body, settings), setAside: references };
}

export function withoutNote(preview: string): string {
  return preview.replace(NOTE, "");
}

/** How many characters of the thread a result holds, if it has the shape of a chunk or of search hits. */
function charsReadBack(text: string): number | null {
  if (!/^\{\s*"(text|hits)"/.test(text)) return null;
  try {
    const read = readBackShape.parse(JSON.parse(text));
    return "hits" in read ? text.length : read.text.length;
  } catch {
    return null;
  }
}

/** Whether it has a result of such a length that the tool's name decides if it is set aside. */
export function dependsOnToolName(body: MessageBody, settings: CompactionSettings): boolean {
  const { enabled, externalizeAtChars, viewInlineChars } = settings;
  const isUndecided = ({ kind, text, link }: Piece): boolean =>
    kind === "result" && !link?.toolName && text.length > externalizeAtChars && text.length <= viewInlineChars;
  return enabled && piecesOf(body).some(isUndecided);
}

/**
 * Gives a function that shows the messages of a thread, in order. It sets long tool results aside, but not what the
 * model has just read back. Only the AI SDK names the tool in a result, so it remembers the calls that it has seen.
 */
export function messageShower(settings: CompactionSettings): (sequence: number, body: MessageBody) => Shown {
  const toolNames = new Map<string, string | null>();

  function isTooLong({ kind, text, link }: Piece): boolean {
    if (kind === "call" && link) toolNames.set(link.id, link.toolName);
    if (!settings.enabled || kind !== "result" || text.length <= settings.externalizeAtChars) return false;
    const isNamed = link && isReadBackTool(link.toolName ?? toolNames.get(link.id));
    const readBack = charsReadBack(text) ?? (isNamed ? text.length : Infinity);
    return readBack > settings.viewInlineChars + ENVELOPE_CHARS;
  }

  return (sequence, body) => setAside({ sequence, body, setAside: [] }, settings, isTooLong);
}

/** The last resort for a message that does not fit: a preview of every result, and of long calls and replies. */
export function squeeze(message: Shown, settings: CompactionSettings): Shown {
  const shortest = settings.previewChars + NOTE_CHARS;
  return setAside(message, settings, ({ kind, text, link }) => {
    if (kind === "result") return text.length > shortest;
    const isAssistants = roleOf(message.body) === "assistant" && (kind === "text" || link !== undefined);
    return isAssistants && text.length > 4 * shortest;
  });
}
