import { z } from "zod";
import { id, name, time } from "../fields";
import { limits } from "../limits";
import { metadata, threadRef } from "../threads";
import { contentField, isItem, isRecord, type MessageBody, piecesOf, ROLES, roleOf } from "./pieces";

const role = z
  .enum(Object.keys(ROLES) as (keyof typeof ROLES)[])
  .optional()
  .describe("As its dialect has it. Only a Responses item, such as a `function_call`, has none.");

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
    .describe("Text, or parts in the AI SDK's, OpenAI's, Anthropic's or Bedrock's dialect."),
  parts: parts.optional().describe("Parts, in place of `content`, as Gemini has them."),
  name: z.string().max(limits.nameChars).nullish().describe("On a user message, who is speaking."),
  id: name.nullish().describe("Your own id for the message. Sending it again stores nothing new."),
  createdAt: time.nullish().describe("When it was said, by default now. Its offset decides the user's day."),
  tokens: messageTokenUse.nullish().describe("What the provider charged for it."),
  model: name.nullish().describe("The model that wrote it."),
  latencyMs: z.number().min(0).nullish().describe("How long the model took."),
  metadata: metadata.nullish(),
};

function checkShape(body: MessageBody, ctx: z.RefinementCtx): void {
  if (isItem(body)) return;
  if (body.role === undefined) {
    const message = `Must be ${Object.keys(ROLES).join(", ")}. Only a Responses item, such as a function_call, has none.`;
    ctx.addIssue({ code: "custom", path: ["role"], message });
  }
  const onlyCalls = roleOf(body) === "assistant" && (body.content === null || body.tool_calls !== undefined);
  if (body.content == null && body.parts === undefined && !onlyCalls) {
    const message = "Give the message its content: a string or an array of parts.";
    ctx.addIssue({ code: "custom", path: ["content"], message });
  }
}

/** Two words, or letters of a script that has no spaces. Ids, addresses and base64 are neither. */
const PROSE = /\p{L}[\p{P}\p{N}]? \p{L}|[^\P{L}\p{ASCII}]{2}|"(text|content|value|body|message)":"[^"]/u;

/** Words that would be stored and never recalled are refused. */
function checkReadable(body: MessageBody, ctx: z.RefinementCtx): void {
  if (body.role === undefined || !["user", "assistant"].includes(roleOf(body))) return;
  const field = contentField(body);
  const pieces = piecesOf(body);
  const unread = pieces.find(({ kind, text }) => kind === "unknown" && PROSE.test(text));
  if (unread) {
    const message = 'Soda cannot read the text in a part of this shape. Send it as {"type": "text", "text": "…"}.';
    ctx.addIssue({ code: "custom", path: [field, unread.partIndex ?? 0], message });
  }
  if (field !== "content" || body.parts === undefined) return;
  const [said, beside] = [pieces, piecesOf({ ...body, content: null })].map((all) =>
    all.flatMap(({ kind, text }) => (kind === "text" ? text.replace(/\s/g, "") : [])).join(""),
  );
  if (beside && beside !== said) {
    const message = "The message has one text in `content` and another in `parts`. Send only one of the two.";
    ctx.addIssue({ code: "custom", path: ["parts"], message });
  }
}

/** Any other field, such as `tool_calls` or `providerOptions`, is its dialect's, and is kept as sent. */
export const storedMessage = z.looseObject(messageFields).superRefine(checkShape);

export const newMessage = storedMessage.superRefine(checkReadable);
export type NewMessage = z.output<typeof newMessage>;

export const newMessages = z.array(newMessage).max(limits.batchItems);

export const addMessageInput = z
  .looseObject({ ...threadRef.shape, ...messageFields })
  .superRefine(checkShape)
  .superRefine(checkReadable);

export const addMessagesInput = threadRef.extend({ messages: newMessages.describe("Stored in order, all or none.") });
export type AddMessagesInput = z.output<typeof addMessagesInput>;

export const addedMessage = z.object({
  messageId: id,
  threadId: id,
  sequenceNumber,
  role: z.enum(["user", "assistant", "system", "tool"]).describe("What its role counts as in Soda."),
  createdAt: z.string(),
  compacted: z.boolean().describe("Whether this write set off a checkpoint, which is made in the background."),
  deleted: z.boolean().optional().describe("True if it was stored and deleted before, and so was not stored again."),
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
  retiredAt: z.string().optional().describe("In an export, when it left the conversation."),
  stillRemembered: z.boolean().optional().describe("With `retiredAt`, true if long-term memory keeps it."),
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
