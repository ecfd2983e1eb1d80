import { type FinishReason, type LanguageModelUsage, streamText } from "ai";

export interface Generated {
  text: string;
  finishReason: FinishReason;
  rawFinishReason: string | undefined;
  usage: LanguageModelUsage;
}

/** Like `generateText`, and tells `onText` each piece as it comes. */
export async function streamReply(
  request: Parameters<typeof streamText>[0],
  onText: (piece: string) => void,
): Promise<Generated> {
  // The SDK's own handler prints the error, which may repeat the prompt.
  const reply = streamText({ ...request, onError: () => {} });
  for await (const part of reply.fullStream) {
    if (part.type === "error") throw part.error;
    if (part.type === "text-delta") onText(part.text);
  }
  return {
    text: await reply.text,
    finishReason: await reply.finishReason,
    rawFinishReason: await reply.rawFinishReason,
    usage: await reply.usage,
  };
}
