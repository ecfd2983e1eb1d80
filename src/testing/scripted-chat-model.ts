import { simulateReadableStream } from "ai";
import { MockLanguageModelV3 } from "ai/test";

type Call = Parameters<MockLanguageModelV3["doGenerate"]>[0];
type Result = Awaited<ReturnType<MockLanguageModelV3["doGenerate"]>>;
type Chunk = Awaited<ReturnType<MockLanguageModelV3["doStream"]>>["stream"] extends ReadableStream<infer T> ? T : never;

/** Words, a call of a tool, or a failure, which in a stream comes after some words. */
export type ChatReply = string | { tool: string; input: object } | Error;

const usage = { inputTokens: { total: 7 }, outputTokens: { total: 3 } } as Result["usage"];

function resultOf(reply: Exclude<ChatReply, Error>, toolCallId: string): Result {
  if (typeof reply === "string") {
    const finishReason = { unified: "stop", raw: undefined } as const;
    return { content: [{ type: "text", text: reply }], finishReason, usage, warnings: [] };
  }
  const call = { type: "tool-call", toolCallId, toolName: reply.tool, input: JSON.stringify(reply.input) } as const;
  return { content: [call], finishReason: { unified: "tool-calls", raw: undefined }, usage, warnings: [] };
}

function chunksOf(part: Result["content"][number]): Chunk[] {
  if (part.type !== "text") return [part as Chunk];
  const deltas = part.text.split(/(?= )/).map((delta): Chunk => ({ type: "text-delta", id: "t", delta }));
  return [{ type: "text-start", id: "t" }, ...deltas, { type: "text-end", id: "t" }];
}

/** An app's model for the AI SDK, which gives these replies in turn and keeps the prompts that it was sent. */
export function scriptedChatModel(...replies: ChatReply[]): { model: MockLanguageModelV3; prompts: Call["prompt"][] } {
  const prompts: Call["prompt"][] = [];
  const next = ({ prompt }: Call): ChatReply => replies[prompts.push(prompt) - 1] ?? new Error("No reply is left.");
  const model = new MockLanguageModelV3({
    async doGenerate(call) {
      const reply = next(call);
      if (reply instanceof Error) throw reply;
      return resultOf(reply, `call-${prompts.length}`);
    },
    async doStream(call) {
      const reply = next(call);
      const { content, finishReason } = resultOf(reply instanceof Error ? "Half a" : reply, `call-${prompts.length}`);
      const failure: Chunk[] = reply instanceof Error ? [{ type: "error", error: reply }] : [];
      const chunks: Chunk[] = [...content.flatMap(chunksOf), ...failure, { type: "finish", finishReason, usage }];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
    },
  });
  return { model, prompts };
}
