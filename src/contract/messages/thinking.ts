import { contentField, isRecord, type MessageBody, partsOf } from "./pieces";

/** Where gateways put Claude's thinking on a message in OpenAI's dialect. */
const GATEWAY_FIELDS = ["thinking_blocks", "reasoning_details"];

/**
 * Whether a part is Claude's signed thinking, in any dialect. The signature covers all that came before it in the
 * prompt, and Anthropic refuses a request in which any of that has changed. Thinking may be left out from the start
 * of a conversation up to any point, but not from its middle, and never put back. Other models' reasoning is not bound.
 */
export function isSignedThinking(part: unknown): boolean {
  if (!isRecord(part)) return false;
  if (part.type === "thinking" || part.type === "redacted_thinking") return true;
  if (isRecord(part.reasoningContent) || part.format === "anthropic-claude-v1") return true;
  if (part.type !== "reasoning" || !isRecord(part.providerOptions)) return false;
  return Object.values(part.providerOptions)
    .filter(isRecord)
    .some(
      (options) =>
        options.signature || options.redactedData || options.redactedContent || signedFields(options).length > 0,
    );
}

function signedFields(holder: MessageBody): string[] {
  return GATEWAY_FIELDS.filter((field) => [holder[field]].flat().some(isSignedThinking));
}

export function hasSignedThinking(body: MessageBody): boolean {
  return body.role === "assistant" && (partsOf(body).some(isSignedThinking) || signedFields(body).length > 0);
}

/** Empty if the message held nothing else. */
export function withoutSignedThinking<Body extends MessageBody>(body: Body): Body[] {
  if (!hasSignedThinking(body)) return [body];
  const copy: MessageBody = { ...body };
  for (const field of signedFields(body)) delete copy[field];
  if (partsOf(body).length === 0) return [copy as Body];
  const parts = partsOf(body).filter((part) => !isSignedThinking(part));
  return parts.length > 0 || body.tool_calls ? [{ ...copy, [contentField(body)]: parts } as Body] : [];
}
