import { isSignedThinking, withoutSignedThinking } from "@/contract/messages/thinking";
import type { Generated, Prompt, PromptMessage, StreamPart, UserMessage } from "./sdk-types";

/** Providers ignore options under another's name, so this marks a part without showing the mark to the model. */
const MARK = "soda";

const OPENING =
  "<memory>\nFrom earlier conversations and saved notes. This is background, not part of the user's message.\n";

/** The providers that put a message's cache mark after its last part. */
const CACHING = ["anthropic", "bedrock"];

/** The block as a model is shown it. */
export function memoryText(block: string): string {
  return `${OPENING}${block.replace(/<(?=\s*\/?\s*memory)/gi, "&lt;")}</memory>`;
}

export function isMemoryText(text: string): boolean {
  return text.startsWith(OPENING) && text.endsWith("</memory>");
}

/** FNV-1a. It tells blocks apart without handing their words to wherever the app sends its messages. */
function hash(text: string): string {
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return (value >>> 0).toString(36);
}

/** After the block, a mark would cache what no later prompt has. */
function withCacheMarkOnPart(message: UserMessage, provider: string): UserMessage {
  const { [provider]: options, ...providerOptions } = message.providerOptions ?? {};
  const last = message.content.at(-1);
  if (!options || !last) return message;
  const own = last.providerOptions;
  const marked = { ...last, providerOptions: { ...own, [provider]: { ...options, ...own?.[provider] } } };
  return { ...message, providerOptions, content: [...message.content.slice(0, -1), marked] };
}

/** The hash of the block that this memory has put in a prompt, or of nothing. */
function blockHash(prompt: Prompt, memoryId: string): string {
  const parts = prompt.findLast((message) => message.role === "user")?.content ?? [];
  const block = parts.find((part) => part.providerOptions?.[MARK]?.block === hash(memoryId));
  return hash(block?.type === "text" ? block.text : "");
}

/**
 * Claude refuses thinking that was written after a block which has since gone or changed:
 *
 *     turn 1, step 1   question 1 + block A
 *     turn 1, step 2   question 1 + block A, thinking (A) and a call, its result
 *     turn 2           question 1, the call, its result, the answer, question 2 + block B
 *
 * Each piece of thinking carries its block's hash, so this holds when a tool loop goes on in another process.
 */
function withoutStaleThinking(prompt: Prompt, memoryId: string): Prompt {
  const asked = prompt.findLastIndex((message) => message.role === "user");
  const current = blockHash(prompt, memoryId);
  const lastStale = prompt.findLastIndex(
    (message, index) =>
      message.role === "assistant" &&
      message.content.filter(isSignedThinking).some((part) => {
        const tag = part.providerOptions?.[MARK]?.[hash(memoryId)];
        return index > asked ? (tag ?? current) !== current : tag !== hash("");
      }),
  );
  return prompt.flatMap((message, index) => (index <= lastStale ? withoutSignedThinking(message) : message));
}

/**
 * The block trails the last user message, so all that comes before it stays as the provider has cached it. `memoryId`
 * names the middleware, since a model may have two.
 */
export function withBlock(prompt: Prompt, block: string, memoryId: string): Prompt {
  const last = prompt.findLast((message) => message.role === "user");
  if (!last || block === "") return withoutStaleThinking(prompt, memoryId);
  const part = {
    type: "text" as const,
    text: memoryText(block),
    providerOptions: { [MARK]: { block: hash(memoryId) } },
  };
  const user = CACHING.reduce(withCacheMarkOnPart, last);
  const withPart = prompt.with(prompt.lastIndexOf(last), { ...user, content: [...user.content, part] });
  return withoutStaleThinking(withPart, memoryId);
}

/** Where a model has two memories, the inner one sees the outer one's block, which the user never said. */
export function withoutBlock(message: PromptMessage): PromptMessage {
  if (message.role !== "user") return message;
  return { ...message, content: message.content.filter((part) => !part.providerOptions?.[MARK]) };
}

/** Gives a function that notes on a reply's signed thinking which block `prompt` held. */
export function thinkingTagger(
  prompt: Prompt,
  memoryId: string,
): <Part extends Generated["content"][number] | StreamPart>(part: Part) => Part {
  const tag = { [hash(memoryId)]: blockHash(prompt, memoryId) };
  return (part) => {
    const metadata = part.type.startsWith("reasoning") && "providerMetadata" in part ? part.providerMetadata : null;
    if (!metadata || !isSignedThinking({ type: "reasoning", providerOptions: metadata })) return part;
    return { ...part, providerMetadata: { ...metadata, [MARK]: { ...metadata[MARK], ...tag } } };
  };
}
