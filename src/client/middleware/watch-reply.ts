import type { Reply, StreamPart } from "./sdk-types";

type Written = Extract<Reply["content"][number], { type: "text" | "reasoning" }>;

/** Passes a stream on unchanged, and hands over the whole reply at its end. One that breaks off is never handed over. */
export function watchReply(onReply: (reply: Reply) => Promise<void>): TransformStream<StreamPart, StreamPart> {
  const content: Reply["content"] = [];
  const open = { text: new Map<string, Written>(), reasoning: new Map<string, Written>() };
  let failed = false;

  function write(type: Written["type"], chunk: Extract<StreamPart, { type: `${Written["type"]}-${string}` }>): void {
    const begun = chunk.type.endsWith("-start") ? undefined : open[type].get(chunk.id);
    const part = begun ?? ({ type, text: "" } as Written);
    if (!begun) {
      open[type].set(chunk.id, part);
      content.push(part);
    }
    if ("delta" in chunk) part.text += chunk.delta;
    part.providerMetadata = chunk.providerMetadata ?? part.providerMetadata;
  }

  return new TransformStream({
    async transform(chunk, controller) {
      switch (chunk.type) {
        case "text-start":
        case "text-delta":
        case "text-end":
          write("text", chunk);
          break;
        case "reasoning-start":
        case "reasoning-delta":
        case "reasoning-end":
          write("reasoning", chunk);
          break;
        case "file":
        case "tool-call":
        case "tool-result":
          content.push(chunk);
          break;
        case "error":
          failed = true;
          break;
        case "finish":
          if (!failed) await onReply({ content, usage: chunk.usage, finishReason: chunk.finishReason });
      }
      controller.enqueue(chunk);
    },
  });
}
