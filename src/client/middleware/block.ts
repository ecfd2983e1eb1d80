import type { Prompt, PromptMessage, UserMessage } from "./sdk-types";

/** Providers ignore options under another's name, so this marks a block without showing it to the model. */
const MARK = "soda";

const OPENING = "<memory>\nFrom earlier conversations. This is background, not part of the user's message.\n";

/** Anthropic puts a message's cache mark on its last part. On the block, it would cache what no later prompt has. */
function withCacheMarkOnPart(message: UserMessage): UserMessage {
  const { anthropic, ...providerOptions } = message.providerOptions ?? {};
  const last = message.content.at(-1);
  if (!anthropic || !last) return message;
  const own = last.providerOptions;
  const marked = { ...last, providerOptions: { ...own, anthropic: { ...anthropic, ...own?.anthropic } } };
  return { ...message, providerOptions, content: [...message.content.slice(0, -1), marked] };
}

/** The block trails the last user message, so all that comes before it stays as the provider has cached it. */
export function withBlock(prompt: Prompt, block: string): Prompt {
  const last = prompt.findLast((message) => message.role === "user");
  if (!last || block === "") return prompt;
  const text = `${OPENING}${block.replace(/<(?=\s*\/?\s*memory)/gi, "&lt;")}</memory>`;
  const part = { type: "text" as const, text, providerOptions: { [MARK]: { block: true } } };
  const user = withCacheMarkOnPart(last);
  return prompt.with(prompt.lastIndexOf(last), { ...user, content: [...user.content, part] });
}

/** Where a model has two memories, the inner one sees the outer one's block, which the user never said. */
export function withoutBlock(message: PromptMessage): PromptMessage {
  if (message.role !== "user") return message;
  return { ...message, content: message.content.filter((part) => !part.providerOptions?.[MARK]) };
}
