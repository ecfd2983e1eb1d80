/** A message as a provider takes it, in the AI SDK's, OpenAI's or Anthropic's dialect. */
export type MessageBody = Record<string, unknown>;

export type Dialect = "ai-sdk" | "openai" | "anthropic";

/** What ties a tool call to its result. */
export interface ToolLink {
  id: string;
  toolName: string | null;
  dialect: Dialect;
}

/** One part of a message, the same in every dialect. Its `text` never holds the bytes of an attachment. */
export interface Piece {
  kind: "text" | "media" | "call" | "result" | "other";
  text: string;
  /** Its place among the message's parts, or null if it is not one of them. */
  partIndex: number | null;
  link?: ToolLink;
}

const TEXT_TYPES = new Set<unknown>(["text", "input_text", "output_text"]);
const MEDIA_TYPE = /^(input_)?(image|file|audio|video|media|document)([-_](url|data|id|file-id))?$/;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether a part is an attachment. Anthropic's plain-text documents are not: a model reads them as text. */
export function isMedia(part: unknown): boolean {
  if (!isRecord(part) || typeof part.type !== "string" || !MEDIA_TYPE.test(part.type)) return false;
  return !(isRecord(part.source) && (part.source.type === "text" || part.source.type === "content"));
}

/** The field that holds a message's text or its parts. */
export function contentField(body: MessageBody): "content" | "parts" {
  return body.content == null && Array.isArray(body.parts) ? "parts" : "content";
}

export function partsOf(body: MessageBody): unknown[] {
  const content = body[contentField(body)];
  return Array.isArray(content) ? content : [];
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

function linkOf(id: unknown, toolName: unknown, dialect: Dialect): ToolLink | undefined {
  return typeof id === "string" ? { id, toolName: typeof toolName === "string" ? toolName : null, dialect } : undefined;
}

function contentText(content: unknown): string {
  return Array.isArray(content) ? content.map((part) => readPart(part).text).join("\n") : asText(content ?? "");
}

function outputText(output: unknown): string {
  if (!isRecord(output) || !("value" in output)) return asText(output);
  return output.type === "content" ? contentText(output.value) : asText(output.value);
}

function call(toolName: unknown, input: unknown, link: ToolLink | undefined): Omit<Piece, "partIndex"> {
  return { kind: "call", text: `${asText(toolName)}\n${asText(input)}`, link };
}

function readPart(part: unknown): Omit<Piece, "partIndex"> {
  if (!isRecord(part)) return { kind: "other", text: asText(part) };
  if (TEXT_TYPES.has(part.type) && typeof part.text === "string") return { kind: "text", text: part.text };
  if (isMedia(part)) return { kind: "media", text: `[${part.type}]` };
  switch (part.type) {
    case "tool-call":
      // The provider answers its own tools, inside the assistant's message.
      return call(
        part.toolName,
        part.input,
        part.providerExecuted ? undefined : linkOf(part.toolCallId, part.toolName, "ai-sdk"),
      );
    case "tool_use":
      return call(part.name, part.input, linkOf(part.id, part.name, "anthropic"));
    case "tool-result":
      return { kind: "result", text: outputText(part.output), link: linkOf(part.toolCallId, part.toolName, "ai-sdk") };
    case "tool_result":
      return { kind: "result", text: contentText(part.content), link: linkOf(part.tool_use_id, null, "anthropic") };
    default:
      return { kind: "other", text: asText(part.text ?? part.thinking ?? part) };
  }
}

function readOpenAiCall(toolCall: unknown): Piece {
  const { id, function: named, custom } = isRecord(toolCall) ? toolCall : ({} as MessageBody);
  const tool = [named, custom].find(isRecord) ?? {};
  return { ...call(tool.name, tool.arguments ?? tool.input, linkOf(id, tool.name, "openai")), partIndex: null };
}

/** A role that cannot make a call or give a result only mentions one. */
function inRole(piece: Piece, role: unknown): Piece {
  const fromAssistant = role === "assistant";
  const misplaced = piece.kind === "call" ? !fromAssistant : piece.kind === "result" && fromAssistant;
  if (misplaced || (role === "system" && piece.link)) return { ...piece, kind: "other", link: undefined };
  return role === "tool" && piece.kind === "text" ? { ...piece, kind: "result" } : piece;
}

/** Reads a message of any dialect. A part that no dialect knows is kept, as `other`. */
export function piecesOf(body: MessageBody): Piece[] {
  const content = body[contentField(body)];
  if (body.role === "tool" && (typeof body.tool_call_id === "string" || !Array.isArray(content))) {
    const link = linkOf(body.tool_call_id, body.name, "openai");
    return [{ kind: "result", text: contentText(content), partIndex: null, link }];
  }
  const said: Piece[] =
    typeof content === "string"
      ? [{ kind: "text", text: content, partIndex: null }]
      : partsOf(body).map((part, partIndex) => ({ ...readPart(part), partIndex }));
  const calls = Array.isArray(body.tool_calls) ? body.tool_calls.map(readOpenAiCall) : [];
  return [...said, ...calls].map((piece) => inRole(piece, body.role));
}
