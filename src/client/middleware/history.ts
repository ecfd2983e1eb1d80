import { limits } from "@/contract/limits";
import { messageGist } from "@/contract/messages/gist";
import { isMedia, isRecord } from "@/contract/messages/pieces";
import { spokenText } from "@/contract/messages/spoken-text";
import { MemorySodaError } from "../errors";
import type { MemorySoda } from "../memory-soda";
import { bytesOf, countStored, inBatches, toBase64, toJson, tooLargeReason } from "../messages";
import type { NewMessage } from "../types";
import { withoutBlock } from "./block";
import type { Prompt, Reply } from "./sdk-types";

/** Leaves room for the messages' ids and the rest of the request. */
const REQUEST = { items: limits.batchItems, bytes: limits.requestBytes - 128 * 1024 };

/** Leaves room in a request for the messages before the batch. */
const HALF_REQUEST = { items: REQUEST.items / 2, bytes: REQUEST.bytes / 2 };

/** How many stored messages are sent ahead of new ones. They show Soda the place, and recall reads them. */
export const RECENT_MESSAGES = 8;

/** A larger attachment is left out, so that a photo cannot keep the words beside it from being stored. */
const ATTACHMENT_CHARS = 1024 * 1024;

export const NO_BLOCK = { maxTokens: 0, query: "", embedQuery: false };

export interface StoredMessage {
  role: string;
  content: readonly object[];
}

/** System messages are the app's own, and often change with every call. */
export function conversationIn(prompt: Prompt): StoredMessage[] {
  return prompt.map(withoutBlock).filter((message) => message.role !== "system");
}

/** Equal for two copies of one conversation. */
export async function digestOf(conversation: StoredMessage[]): Promise<string> {
  const gists = toJson(conversation.map((message) => messageGist({ ...message })));
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(gists));
  return toBase64(new Uint8Array(hash));
}

interface Deleted {
  deletedTexts: string[];
  deletedIndexes: number[];
}

/** Soda names the conversation's deleted messages by their words or by their places. Its next call needs both. */
export function deletedIn(conversation: StoredMessage[], { deletedTexts, deletedIndexes }: Deleted): Deleted {
  const textAt = (index: number): string => spokenText({ ...conversation[index] });
  if (deletedTexts.length === 0) return { deletedTexts: deletedIndexes.map(textAt), deletedIndexes };
  const places = new Map(conversation.flatMap(({ role }, index) => (role === "user" ? [[textAt(index), index]] : [])));
  const found = [...new Set(deletedTexts)].map((text) => places.get(text) ?? -1);
  return { deletedTexts, deletedIndexes: found.includes(-1) ? [] : found };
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

/** A message that no request can hold. */
export interface TooLarge {
  error: Error;
  /** How many storable messages come before it. */
  follows: number;
}

/** The messages as plain JSON, less any that no request can hold. Soda itself refuses the last. */
export function storable(conversation: StoredMessage[]): { messages: NewMessage[]; tooLarge: TooLarge[] } {
  const messages: NewMessage[] = [];
  const tooLarge: TooLarge[] = [];
  for (const [index, given] of conversation.entries()) {
    const content = given.content.filter((part) => !isMedia(part) || toJson(part).length <= ATTACHMENT_CHARS);
    const message: NewMessage = JSON.parse(toJson({ ...given, content }));
    if (bytesOf(message) <= REQUEST.bytes || index === conversation.length - 1) messages.push(message);
    else tooLarge.push({ error: new MemorySodaError(tooLargeReason(message)), follows: messages.length });
  }
  return { messages, tooLarge };
}

/** How far into a history the thread has got. Its last few messages may be a turn that the history replaces. */
export async function countReached(client: MemorySoda, threadId: string, history: NewMessage[]): Promise<number> {
  const { messages: newest } = await client.listMessages(threadId, { order: "desc", limit: RECENT_MESSAGES });
  for (const replaced of newest.keys()) {
    const stored = countStored(history, newest.slice(replaced));
    if (stored > 0) return stored;
  }
  return 0;
}

export function inRequests(messages: NewMessage[]): NewMessage[][] {
  return inBatches(messages, REQUEST);
}

/** As many of the last messages as one request holds. */
export function lastThatFit(messages: NewMessage[]): NewMessage[] {
  const [newestFirst = []] = inRequests(messages.slice(-REQUEST.items).reverse());
  return newestFirst.reverse();
}

/** Brings a thread that is empty, or has fallen behind, up to the end of a history that one request cannot hold. */
export async function catchUp(client: MemorySoda, threadId: string, history: NewMessage[]): Promise<void> {
  const { messages: newest } = await client.listMessages(threadId, { order: "desc", limit: RECENT_MESSAGES });
  let stored = countStored(history, newest);
  // The thread ends on another branch, as after an edit. Soda finds that place from the history's end.
  if (stored === 0 && newest.length > 0) return;
  for (const { length } of inBatches(history.slice(stored), HALF_REQUEST)) {
    const messages = lastThatFit(history.slice(Math.max(0, stored - RECENT_MESSAGES), stored + length));
    await client.turn({ threadId, messages, history: "earlier", ...NO_BLOCK });
    stored += length;
  }
}

function partAsText(part: Record<string, unknown>): string | null {
  if (part.type === "text") return String(part.text);
  if (part.type === "tool-call") return `[called ${part.toolName}(${toJson(part.input ?? {})})]`;
  if (part.type !== "tool-result") return null;
  const { output } = part;
  return `[${part.toolName} returned ${toJson(isRecord(output) && "value" in output ? output.value : output)}]`;
}

/**
 * The AI SDK's messages as plain text, as Memory Soda stores them, less those that have none. Soda also takes them as
 * they are, which keeps tool calls as calls.
 */
export function toMemoryMessages(
  messages: readonly { role: string; content?: unknown }[],
): { role: "user" | "assistant" | "system" | "tool"; content: string }[] {
  return messages.flatMap(({ role, content }) => {
    if (role !== "user" && role !== "assistant" && role !== "system" && role !== "tool") return [];
    const parts = Array.isArray(content) ? content.filter(isRecord) : [{ type: "text", text: content ?? "" }];
    const text = parts.flatMap((part) => partAsText(part) ?? []).join("\n");
    return text.trim() === "" ? [] : [{ role, content: text }];
  });
}
