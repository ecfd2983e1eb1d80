import { z } from "zod";
import { id, name, time } from "../fields";
import { limits } from "../limits";
import { metadata, threadRef } from "../threads";
import { isRecord } from "./pieces";

const role = z.enum(["user", "assistant", "system", "tool"]);

export const sequenceNumber = z.int().min(0).max(2_147_483_647);

// Checked without being parsed, since parsing an object would reorder its keys.
const parts = z.array(z.unknown()).superRefine((all, ctx) => {
  // Only the first wrong one is named: a request can hold millions.
  const wrong = all.findIndex((part) => !isRecord(part));
  const message = 'Must be a part, such as {"type": "text", "text": "Hello"}.';
  if (wrong >= 0) ctx.addIssue({ code: "custom", path: [wrong], message });
});

const tokenAmount = z.int().min(0).optional();
export const messageTokenUse = z.object({ input: tokenAmount, output: tokenAmount, total: tokenAmount });

const messageFields = {
  role,
  content: z
    .union([z.string(), parts, z.null()], { error: "Must be a string or an array of parts." })
    .optional()
    .describe("Text, or parts in the AI SDK's, OpenAI's or Anthropic's dialect."),
  parts: parts.optional().describe("Parts, in place of `content`."),
  name: z.string().max(limits.nameChars).nullish().describe("On a user message, who is speaking."),
  id: name.nullish().describe("Your own id for the message. Sending it again stores nothing new."),
  createdAt: time.nullish().describe("When it was said, by default now. Its offset decides the user's day."),
  tokens: messageTokenUse.nullish().describe("What the provider charged for it."),
  model: name.nullish().describe("The model that wrote it."),
  latencyMs: z.number().min(0).nullish().describe("How long the model took."),
  metadata: metadata.nullish(),
};

function hasContent(message: { role: string; content?: unknown; parts?: unknown; tool_calls?: unknown }): boolean {
  if (message.content != null || message.parts !== undefined) return true;
  return message.role === "assistant" && (message.content === null || message.tool_calls !== undefined);
}

const NO_CONTENT = { path: ["content"], error: "Give the message its content: a string or an array of parts." };

/** Any other field, such as `tool_calls` or `providerOptions`, is its dialect's, and is kept as sent. */
export const newMessage = z.looseObject(messageFields).refine(hasContent, NO_CONTENT);
export type NewMessage = z.output<typeof newMessage>;

export const newMessages = z.array(newMessage).max(limits.batchItems);

export const addMessageInput = z.looseObject({ ...threadRef.shape, ...messageFields }).refine(hasContent, NO_CONTENT);

export const addMessagesInput = threadRef.extend({ messages: newMessages.describe("Stored in order, all or none.") });
export type AddMessagesInput = z.output<typeof addMessagesInput>;

export const addedMessage = z.object({
  messageId: id,
  threadId: id,
  sequenceNumber,
  role,
  createdAt: z.string(),
  compacted: z.boolean().describe("Whether this write set off a checkpoint, which is made in the background."),
});
export type AddedMessage = z.output<typeof addedMessage>;

export const addedMessages = z.object({ messages: z.array(addedMessage) });

/** A message that is ready for a provider: none of Soda's own fields. */
export const promptMessage = z.looseObject({ role, content: messageFields.content });
export type PromptMessage = z.output<typeof promptMessage>;

export const message = promptMessage.extend({
  messageId: id,
  threadId: id,
  sequenceNumber,
  id: z.string().optional(),
  name: messageFields.name,
  tokens: messageTokenUse.nullable(),
  model: z.string().nullable(),
  latencyMs: z.number().nullable(),
  metadata: metadata.nullable(),
  compactedAt: z.string().nullable().describe("When a checkpoint first covered it."),
  createdAt: z.string(),
  retiredAt: z.string().optional().describe("In an export, when a rewind took it out of the conversation."),
});
export type Message = z.output<typeof message>;

export const listMessagesInput = threadRef.extend({
  limit: z.int().min(1).max(100).default(20),
  before: sequenceNumber.optional().describe("Only the messages just before this sequence number."),
  after: sequenceNumber.optional().describe("Only the messages just after this sequence number."),
  order: z.enum(["asc", "desc"]).default("asc"),
});
export type ListMessagesInput = z.output<typeof listMessagesInput>;

export const messagePage = z.object({
  messages: z.array(message),
  total: z.int().describe("How many messages the thread holds."),
  hasMore: z.boolean(),
});
export type MessagePage = z.output<typeof messagePage>;
