import { contentField, isMedia, isRecord, type MessageBody, type Piece, partsOf, type ToolLink } from "./pieces";

/** New text for a tool result, keeping the attachments that it had. */
function resultContent(content: unknown, text: string): string | unknown[] {
  const media = Array.isArray(content) ? content.filter(isMedia) : [];
  return media.length === 0 ? text : [{ type: "text", text }, ...media];
}

function outputWithText(output: unknown, text: string): MessageBody {
  const before = isRecord(output) ? output : {};
  const value = resultContent(before.type === "content" ? before.value : null, text);
  const textType = typeof before.type === "string" && before.type.startsWith("error") ? "error-text" : "text";
  return { ...before, type: typeof value === "string" ? textType : "content", value };
}

function partWithText(part: MessageBody, text: string): MessageBody {
  switch (part.type) {
    case "tool-result":
      return { ...part, output: outputWithText(part.output, text) };
    case "tool_result":
      return { ...part, content: resultContent(part.content, text) };
    case "tool-call":
    case "tool_use":
      return { ...part, input: { preview: text } };
    default:
      return { ...part, text };
  }
}

function openAiCallWithText(toolCall: MessageBody, text: string): MessageBody {
  if (isRecord(toolCall.custom)) return { ...toolCall, custom: { ...toolCall.custom, input: text } };
  const named = isRecord(toolCall.function) ? toolCall.function : {};
  return { ...toolCall, function: { ...named, arguments: JSON.stringify({ preview: text }) } };
}

/** A copy of the message in which one of its pieces says `text`, in the same dialect and with the same links. */
export function withPieceText(body: MessageBody, piece: Piece, text: string): MessageBody {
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
export function resultMessage({ id, toolName, dialect }: ToolLink, text: string): MessageBody {
  switch (dialect) {
    case "openai":
      return { role: "tool", tool_call_id: id, content: text };
    case "anthropic":
      return { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: text }] };
    case "ai-sdk":
      return {
        role: "tool",
        content: [{ type: "tool-result", toolCallId: id, toolName, output: { type: "text", value: text } }],
      };
  }
}
