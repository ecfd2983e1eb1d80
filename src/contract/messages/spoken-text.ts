import { oneLine, storableText } from "../text";
import { isTextPart, type MessageBody, type Piece, partsOf, piecesOf, roleOf } from "./pieces";

const DATA_URL = /data:[\w.+/=;-]{0,200};base64,[\w+/=-]+/g;
/** What a model thought aloud ahead of its answer. Some send only the closing tag, on a line of its own. */
const THINKING = /^\s*<(think|thinking)>[\s\S]*?(?:<\/\1>|$)|^[^`]*?\n<\/think(?:ing)?>\n/;
const SHORTEST_BLOB = 512;
const LONG_RUN = new RegExp(String.raw`(?<![\w+/=-])(?=[\w+/=-]{${SHORTEST_BLOB}})[\w+/=-]+`, "g");

/** Text less the files pasted into it, which mean nothing to an index or a summariser. */
export function withoutBase64(text: string): string {
  const named = text.replace(DATA_URL, "[attachment]");
  if (named.length < SHORTEST_BLOB) return named;
  return named.replace(LONG_RUN, (run) => (looksEncoded(run) ? "[attachment]" : run));
}

function looksEncoded(run: string): boolean {
  return /[A-Z]/.test(run) && /[a-z]/.test(run) && /\d/.test(run);
}

/**
 * What the user or the assistant said, fit to store: no tool call or result, no reasoning and no base64. It is empty
 * for other roles. Every offset into a message that long-term memory keeps is an offset into this string.
 */
export function spokenText(body: MessageBody): string {
  const role = roleOf(body);
  if (role !== "user" && role !== "assistant") return "";
  // Plain text parts come first, so that learning to read another kind of part moves no stored offset.
  const rank = ({ partIndex }: Piece): number => (isTextPart(partsOf(body)[partIndex ?? 0]) ? 0 : 1);
  const said = piecesOf(body)
    .filter((piece) => piece.kind === "text")
    .sort((a, b) => rank(a) - rank(b));
  const text = storableText(withoutBase64(said.map((piece) => piece.text).join("\n")));
  // Line breaks take the thinking's place, so that offsets which are stored stay true.
  return role === "assistant" ? text.replace(THINKING, ({ length }) => "\n".repeat(length)) : text;
}

/** A user message's `name`, else the role. On other messages `name` is a tool's or an agent's. */
export function speakerOf(body: MessageBody): string {
  const name = body.role === "user" && typeof body.name === "string" ? oneLine(storableText(body.name)) : "";
  return name || roleOf(body);
}

/** Whether a person sent it. Anthropic's tool results also come in user messages. */
export function isHuman(body: MessageBody): boolean {
  const isCacheMark = ({ text, kind }: Piece): boolean => kind === "other" && text.startsWith('{"cachePoint"');
  return body.role === "user" && piecesOf(body).some((piece) => piece.kind !== "result" && !isCacheMark(piece));
}
