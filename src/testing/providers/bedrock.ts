import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import {
  type ClaudeBlock,
  callIds,
  checkThinking,
  rule,
  type StandIn,
  type Step,
  sameSet,
  signatureAfter,
  strictFetch,
  TOOL,
} from "./stand-in";

interface Block {
  text?: string;
  toolUse?: { toolUseId: string };
  toolResult?: { toolUseId: string };
  reasoningContent?: { reasoningText: { signature: string } };
  cachePoint?: unknown;
}

interface Body {
  system?: Block[];
  toolConfig?: unknown;
  messages: { role: string; content: Block[] }[];
}

function blocksOf({ system = [], toolConfig, messages }: Body): ClaudeBlock[] {
  const said = [{ role: "system", content: system }, ...messages].flatMap(({ role, content }) =>
    content
      .filter((block) => !block.cachePoint)
      .map((block) =>
        block.reasoningContent
          ? { signature: block.reasoningContent.reasoningText.signature }
          : { block: [role, block] },
      ),
  );
  return [{ block: toolConfig }, ...said];
}

function check(body: Body): unknown[] {
  const { messages } = body;
  // These are Converse's ValidationExceptions, as its users report them.
  rule(messages[0]?.role === "user", "A conversation must start with a user message.");
  rule(messages.at(-1)?.role === "user", "A conversation must end with a user message.");
  for (const [index, { role, content }] of messages.entries()) {
    rule(role !== messages[index - 1]?.role, "A conversation must alternate between user and assistant roles.");
    rule(content.length > 0 && content.every(({ text }) => text?.trim() !== ""), `messages.${index} is blank.`);
    if (role !== "user") continue;
    // docs.aws.amazon.com/bedrock/latest/userguide/tool-use-inference-call: results come in the next user message.
    const calls = messages[index - 1]?.content.flatMap(({ toolUse }) => toolUse?.toolUseId ?? []) ?? [];
    const results = content.flatMap(({ toolResult }) => toolResult?.toolUseId ?? []);
    rule(sameSet(calls, results), `messages.${index} does not answer exactly the calls before it.`);
  }
  // /userguide/prompt-caching
  rule(JSON.stringify(body).split('"cachePoint"').length - 1 <= 4, "At most 4 cache points are allowed.");
  checkThinking(blocksOf(body));
  return blocksOf(body);
}

function reply(body: Body, step: Step, serial: number): object {
  const reasoningText = { text: "Hm.", signature: signatureAfter(blocksOf(body)) };
  const content = [
    ...(step.thinks ? [{ reasoningContent: { reasoningText } }] : []),
    ...callIds(step, `tooluse_${serial}`).map((id) => ({ toolUse: { toolUseId: id, name: TOOL, input: { id } } })),
    ...(step.calls ? [] : [{ text: `Answer ${serial}.` }]),
  ];
  return {
    output: { message: { role: "assistant", content } },
    stopReason: step.calls ? "tool_use" : "end_turn",
    usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
  };
}

/** Bedrock's Converse API, with Claude behind it. */
export function bedrock(nextStep: () => Step): StandIn {
  const { fetch, prompts } = strictFetch({ check, reply }, nextStep);
  const provider = createAmazonBedrock({ apiKey: "key", region: "eu-west-1", fetch });
  return { model: provider("eu.anthropic.claude-opus-5-5"), prompts };
}
