/**
 * A message as a provider takes it, in any dialect: the AI SDK's, OpenAI's chat messages, Anthropic's, Gemini's,
 * Bedrock's Converse, or an item of OpenAI's Responses API or Agents SDK.
 */
export type MessageBody = Record<string, unknown>;

export type Dialect = "ai-sdk" | "openai" | "anthropic" | "gemini" | "bedrock" | "items";

export type Role = "user" | "assistant" | "system" | "tool";

/** What ties a tool call to its result. */
export interface ToolLink {
  /** Gemini's results may carry no id, so there it is the tool's name. */
  id: string;
  toolName: string | null;
  dialect: Dialect;
  /** The part or item that holds the link, in dialects where a result must repeat more of its call. */
  source?: MessageBody;
}

/** One part of a message, the same in every dialect. Its `text` never holds the bytes of an attachment. */
export interface Piece {
  /** `unknown` is a part that no dialect has and that holds no plain text field. */
  kind: "text" | "media" | "call" | "result" | "other" | "unknown";
  text: string;
  /** Its place among the message's parts, or null if it is not one of them. */
  partIndex: number | null;
  link?: ToolLink;
}

type Read = Omit<Piece, "partIndex">;

/** Every role that a message may be sent with, and what it means. */
export const ROLES = {
  user: "user",
  assistant: "assistant",
  system: "system",
  tool: "tool",
  model: "assistant",
  developer: "system",
  function: "tool",
} as const;

const TEXT_TYPES = new Set<unknown>(["text", "input_text", "output_text"]);
const MEDIA_TYPE =
  /^(input_|output_)?(image|file|audio|video|media|document|computer_screenshot)([-_](url|data|id|file-id))?$/;

/** Gemini's and Bedrock's parts have no `type`, but one field that names their kind. Python spells Gemini's its own way. */
const MEDIA_FIELDS = ["inlineData", "inline_data", "fileData", "file_data", "image", "document", "video", "audio"];
const CALL_FIELDS = ["functionCall", "function_call", "toolUse"];
const RESULT_FIELDS = ["functionResponse", "function_response", "toolResult"];

/** Kinds of part that are nobody's words: thinking, a provider's own tools, sources, attached text and an app's data. */
const NOT_SPOKEN =
  /reasoning|thinking|thought|tool|mcp|result|source|citation|document|compaction|executable|^data-|^step-|cachePoint/i;

const RESULT_ITEM = /_(output|result|response)$/;
const OTHER_ITEM = /_call$|^(reasoning|compaction|item_reference|mcp_\w+|unknown)$/;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether it is a Responses item other than a message, such as a call, its output or reasoning. Those have no role. */
export function isItem({ role, type }: MessageBody): boolean {
  return role == null && typeof type === "string" && (RESULT_ITEM.test(type) || OTHER_ITEM.test(type));
}

/** Use this, never `body.role`, which is the dialect's own word or absent. */
export function roleOf(body: MessageBody): Role {
  return ROLES[body.role as keyof typeof ROLES] ?? (RESULT_ITEM.test(String(body.type)) ? "tool" : "assistant");
}

function fieldAmong(part: MessageBody, fields: string[]): string | undefined {
  return part.type == null ? fields.find((field) => isRecord(part[field])) : undefined;
}

/** The field of a part of Gemini's or Bedrock's that holds a call or a result. */
export function toolField(part: MessageBody): string | undefined {
  return fieldAmong(part, CALL_FIELDS) ?? fieldAmong(part, RESULT_FIELDS);
}

/** Whether a part is an attachment. Anthropic's plain-text documents are not: a model reads them as text. */
export function isMedia(part: unknown): boolean {
  if (!isRecord(part)) return false;
  if (typeof part.type !== "string") return fieldAmong(part, MEDIA_FIELDS) !== undefined;
  if (!MEDIA_TYPE.test(part.type)) return false;
  return !(isRecord(part.source) && (part.source.type === "text" || part.source.type === "content"));
}

/** The field that holds a message's text or its parts. */
export function contentField(body: MessageBody): "content" | "parts" {
  const isBlank = !body.content || (Array.isArray(body.content) && body.content.length === 0);
  return isBlank && Array.isArray(body.parts) ? "parts" : "content";
}

export function partsOf(body: MessageBody): unknown[] {
  const content = body[contentField(body)];
  return Array.isArray(content) ? content : [];
}

/** Whether a part is `{type: "text", text}`, or the Responses API's like of it. */
export function isTextPart(part: unknown): boolean {
  return isRecord(part) && TEXT_TYPES.has(part.type) && typeof part.text === "string";
}

/** Where else parts keep their words: Gemini's `text`, a `refusal`, and other libraries' `content`. */
export function textField(part: MessageBody): string | undefined {
  return ["text", "refusal", "content"].find((field) => typeof part[field] === "string");
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

function linkOf(id: unknown, toolName: unknown, dialect: Dialect, source?: MessageBody): ToolLink | undefined {
  if (typeof id !== "string") return undefined;
  return { id, toolName: typeof toolName === "string" ? toolName : null, dialect, ...(source && { source }) };
}

function contentText(content: unknown): string {
  return Array.isArray(content) ? content.map((part) => readPart(part).text).join("\n") : asText(content ?? "");
}

function outputText(output: unknown): string {
  if (!isRecord(output) || !("value" in output)) return asText(output);
  return output.type === "content" ? contentText(output.value) : asText(output.value);
}

function call(toolName: unknown, input: unknown, link: ToolLink | undefined): Read {
  return { kind: "call", text: `${asText(toolName)}\n${asText(input)}`, link };
}

/** Gemini wants an object for a result, so a tool's text comes wrapped, as in `{output: "…"}`. */
function responseText(response: unknown): string {
  const values = isRecord(response) ? Object.values(response) : [];
  return values.length === 1 && typeof values[0] === "string" ? values[0] : asText(response);
}

function readToolField(part: MessageBody, field: string): Read {
  const { name, args, response, toolUseId, input, content } = part[field] as MessageBody;
  if (field === "toolUse") return call(name, input, linkOf(toolUseId, name, "bedrock"));
  if (field === "toolResult") {
    return { kind: "result", text: contentText(content), link: linkOf(toolUseId, null, "bedrock") };
  }
  const link = linkOf(name, name, "gemini", part);
  return CALL_FIELDS.includes(field) ? call(name, args, link) : { kind: "result", text: responseText(response), link };
}

function readOtherPart(part: MessageBody): Read {
  const field = toolField(part);
  if (field) return readToolField(part, field);
  const words = part[textField(part) ?? ""] ?? (isRecord(part.text) ? part.text.value : undefined);
  const kindName = part.type ?? (words === undefined ? Object.keys(part).filter((key) => part[key] != null) : "");
  if (part.thought === true || NOT_SPOKEN.test(asText(kindName))) {
    return { kind: "other", text: asText(part.text ?? part.thinking ?? part) };
  }
  return typeof words === "string" ? { kind: "text", text: words } : { kind: "unknown", text: asText(part) };
}

function readPart(part: unknown): Read {
  if (!isRecord(part)) return { kind: "other", text: asText(part) };
  if (isTextPart(part)) return { kind: "text", text: part.text as string };
  if (isMedia(part)) return { kind: "media", text: `[${part.type ?? fieldAmong(part, MEDIA_FIELDS)}]` };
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
      return readOtherPart(part);
  }
}

function readOpenAiCall(toolCall: unknown): Piece {
  const { id, function: named, custom } = isRecord(toolCall) ? toolCall : ({} as MessageBody);
  const tool = [named, custom].find(isRecord) ?? {};
  return { ...call(tool.name, tool.arguments ?? tool.input, linkOf(id, tool.name, "openai")), partIndex: null };
}

/** A hosted tool's item has no call id, since the provider answers it. The Agents SDK for JavaScript says `callId`. */
function readItem(item: MessageBody): Read {
  const { type, name, output } = item;
  const link = linkOf(item.call_id ?? item.callId, name, "items", item);
  if (roleOf(item) === "tool") {
    const isPart = isTextPart(output) || isMedia(output);
    return { kind: "result", text: contentText(isPart ? [output] : output), link };
  }
  if (link) return call(name ?? type, item.arguments ?? item.input ?? item.action ?? item.operation, link);
  // Neither encrypted reasoning nor a generated image is text.
  const { encrypted_content: _sealed, result: _image, ...rest } = item;
  return { kind: "other", text: type === "reasoning" ? contentText(item.summary ?? item.content) : asText(rest) };
}

/** A role that cannot make a call or give a result only mentions one. */
function inRole(piece: Piece, role: Role): Piece {
  const fromAssistant = role === "assistant";
  const misplaced = piece.kind === "call" ? !fromAssistant : piece.kind === "result" && fromAssistant;
  if (misplaced || (role === "system" && piece.link)) return { ...piece, kind: "other", link: undefined };
  return role === "tool" && piece.kind === "text" ? { ...piece, kind: "result" } : piece;
}

/** Reads a message of any dialect. */
export function piecesOf(body: MessageBody): Piece[] {
  if (isItem(body)) return [{ ...readItem(body), partIndex: null }];
  const role = roleOf(body);
  const content = body[contentField(body)];
  if (role === "tool" && (typeof body.tool_call_id === "string" || !Array.isArray(content))) {
    const link = linkOf(body.tool_call_id, body.name, "openai");
    return [{ kind: "result", text: contentText(content), partIndex: null, link }];
  }
  const said: Piece[] =
    typeof content === "string"
      ? [{ kind: "text", text: content, partIndex: null }]
      : partsOf(body).map((part, partIndex) => ({ ...readPart(part), partIndex }));
  const calls = Array.isArray(body.tool_calls) ? body.tool_calls.map(readOpenAiCall) : [];
  return [...said, ...calls].map((piece) => inRole(piece, role));
}
