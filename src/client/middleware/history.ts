import { limits } from "@/contract/limits";
import { isMedia } from "@/contract/messages/pieces";
import { toJson } from "../agent-memory-journal";
import type { NewMessage } from "../types";
import { withoutBlock } from "./block";
import type { Prompt, Reply } from "./sdk-types";

/** Leaves room for the messages' ids and the rest of the request. */
const HISTORY_BYTES = limits.requestBytes - 128 * 1024;

/** A larger attachment is left out, so that a photo cannot keep the words beside it from being stored. */
const ATTACHMENT_CHARS = 1024 * 1024;

export interface StoredMessage {
  role: string;
  content: readonly object[];
}

/** System messages are the app's own, and often change with every call. */
export function conversationIn(prompt: Prompt): StoredMessage[] {
  return prompt.map(withoutBlock).filter((message) => message.role !== "system");
}

function parsedInput(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    // What the SDK puts in the next prompt for a call that it could not read.
    return {};
  }
}

function promptParts({ providerMetadata: providerOptions, ...part }: Reply["content"][number]): object[] {
  switch (part.type) {
    case "text":
      return part.text === "" ? [] : [{ ...part, providerOptions }];
    case "reasoning":
    case "file":
      return [{ ...part, providerOptions }];
    case "tool-call":
      return [{ ...part, input: parsedInput(part.input), providerOptions }];
    case "tool-result": {
      const { type, toolCallId, toolName, result, isError } = part;
      const output = { type: isError ? "error-json" : "json", value: result };
      return [{ type, toolCallId, toolName, output, providerOptions }];
    }
    default:
      return [];
  }
}

/** The reply as the app will send it back in its next prompt, or null if it holds nothing. */
export function replyMessage({ content, usage }: Reply, model: string): (StoredMessage & NewMessage) | null {
  const parts = content.flatMap(promptParts);
  if (parts.length === 0) return null;
  const [input, output] = [usage.inputTokens.total, usage.outputTokens.total];
  const total = input === undefined || output === undefined ? undefined : input + output;
  return { role: "assistant", content: parts, model, tokens: { input, output, total } };
}

function storableJson(message: StoredMessage): string {
  const content = message.content.filter((part) => !isMedia(part) || toJson(part).length <= ATTACHMENT_CHARS);
  return toJson({ ...message, content });
}

/** As much of the conversation's end as one request holds, and at least its last message. */
export function lastThatFit(conversation: StoredMessage[]): NewMessage[] {
  const newestFirst: NewMessage[] = [];
  let bytes = 0;
  for (const message of conversation.slice(-limits.batchItems).reverse()) {
    const json = storableJson(message);
    bytes += new TextEncoder().encode(json).length;
    if (newestFirst.length > 0 && bytes > HISTORY_BYTES) break;
    newestFirst.push(JSON.parse(json));
  }
  return newestFirst.reverse();
}
