import {
  contentField,
  isItem,
  isMedia,
  isRecord,
  type MessageBody,
  type Piece,
  partsOf,
  type ToolLink,
  textField,
  toolField,
} from "./pieces";

/** New text for a tool result, keeping the attachments that it had. */
function resultContent(content: unknown, text: string, type = "text"): string | unknown[] {
  const media = Array.isArray(content) ? content.filter(isMedia) : [];
  return media.length === 0 ? text : [{ type, text }, ...media];
}

function outputWithText(output: unknown, text: string): MessageBody {
  const before = isRecord(output) ? output : {};
  const value = resultContent(before.type === "content" ? before.value : null, text);
  const textType = typeof before.type === "string" && before.type.startsWith("error") ? "error-text" : "text";
  return { ...before, type: typeof value === "string" ? textType : "content", value };
}

/** What changes inside a call or a result of Gemini's or Bedrock's. */
function toolFieldWithText(field: string, { content }: MessageBody, text: string): MessageBody {
  if (field === "toolUse") return { input: { preview: text } };
  if (field === "toolResult") return { content: [{ text }, ...[content].flat().filter(isMedia)] };
  return /call/i.test(field) ? { args: { preview: text } } : { response: { output: text } };
}

function partWithText(part: MessageBody, text: string): MessageBody {
  const field = toolField(part);
  if (field) {
    const tool = part[field] as MessageBody;
    return { ...part, [field]: { ...tool, ...toolFieldWithText(field, tool, text) } };
  }
  switch (part.type) {
    case "tool-result":
      return { ...part, output: outputWithText(part.output, text) };
    case "tool_result":
      return { ...part, content: resultContent(part.content, text) };
    case "tool-call":
    case "tool_use":
      return { ...part, input: { preview: text } };
    default:
      return { ...part, [textField(part) ?? "text"]: text };
  }
}

function openAiCallWithText(toolCall: MessageBody, text: string): MessageBody {
  if (isRecord(toolCall.custom)) return { ...toolCall, custom: { ...toolCall.custom, input: text } };
  const named = isRecord(toolCall.function) ? toolCall.function : {};
  return { ...toolCall, function: { ...named, arguments: JSON.stringify({ preview: text }) } };
}

/** Only functions and custom tools take and give free text. Other items have shapes of their own, and stay whole. */
function itemWithText(item: MessageBody, text: string): MessageBody {
  switch (item.type) {
    case "function_call":
      return { ...item, arguments: JSON.stringify({ preview: text }) };
    case "custom_tool_call":
      return { ...item, input: text };
    case "function_call_output":
    case "custom_tool_call_output":
    case "function_call_result":
      return { ...item, output: resultContent(item.output, text, "input_text") };
    default:
      return item;
  }
}

/** A copy of the message in which one of its pieces says `text`, in the same dialect and with the same links. */
export function withPieceText(body: MessageBody, piece: Piece, text: string): MessageBody {
  if (isItem(body)) return itemWithText(body, text);
  const field = contentField(body);
  if (piece.partIndex !== null) {
    const parts = partsOf(body);
    return { ...body, [field]: parts.with(piece.partIndex, partWithText(parts[piece.partIndex] as MessageBody, text)) };
  }
  if (piece.kind !== "call") return { ...body, [field]: resultContent(body[field], text) };
  const calls = (body.tool_calls as unknown[]).map((toolCall) =>
    isRecord(toolCall) && toolCall.id === piece.link?.id ? openAiCallWithText(toolCall, text) : toolCall,
  );
  return { ...body, tool_calls: calls };
}

/** The message with only some of its pieces. */
export function withPieces(body: MessageBody, pieces: Piece[]): MessageBody {
  const kept = new Set(pieces.map((piece) => piece.partIndex));
  if (kept.has(null)) return body;
  return { ...body, [contentField(body)]: partsOf(body).filter((_, index) => kept.has(index)) };
}

/** A message that answers a call with `text`, in the call's dialect. */
export function resultMessage({ id, toolName, dialect, source = {} }: ToolLink, text: string): MessageBody {
  switch (dialect) {
    case "openai":
      return { role: "tool", tool_call_id: id, content: text };
    case "anthropic":
      return { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: text }] };
    case "bedrock":
      return { role: "user", content: [{ toolResult: { toolUseId: id, content: [{ text }] } }] };
    case "gemini": {
      const callId = (source[toolField(source) ?? ""] as MessageBody).id;
      const response = { ...(callId ? { id: callId } : {}), name: toolName, response: { output: text } };
      return { role: "user", parts: [{ [source.functionCall ? "functionResponse" : "function_response"]: response }] };
    }
    case "items":
      return "callId" in source
        ? { type: `${source.type}_result`, name: toolName, callId: id, status: "completed", output: text }
        : { type: `${source.type}_output`, call_id: id, output: text };
    case "ai-sdk":
      return {
        role: "tool",
        content: [{ type: "tool-result", toolCallId: id, toolName, output: { type: "text", value: text } }],
      };
  }
}

/** A message of Soda's own, in the dialect of the messages that it goes with. */
export function userMessage(text: string, beside: MessageBody[]): MessageBody {
  const untyped = beside.find((body) => partsOf(body).some((part) => isRecord(part) && part.type == null));
  return untyped ? { role: "user", [contentField(untyped)]: [{ text }] } : { role: "user", content: text };
}
