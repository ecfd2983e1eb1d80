import { createAnthropic } from "@ai-sdk/anthropic";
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
  type: string;
  text?: string;
  id?: string;
  tool_use_id?: string;
  signature?: string;
  cache_control?: unknown;
}

interface Body {
  system?: Block[];
  tools?: unknown[];
  messages: { role: string; content: Block[] }[];
  stream?: boolean;
}

function blocksOf({ system = [], tools, messages }: Body): ClaudeBlock[] {
  const said = [{ role: "system", content: system }, ...messages].flatMap(({ role, content }) =>
    content.map(({ cache_control: _, signature, ...block }) => (signature ? { signature } : { block: [role, block] })),
  );
  return [{ block: tools }, ...said];
}

function check(body: Body): unknown[] {
  const { messages } = body;
  // platform.claude.com/docs/en/api/messages and /api/errors: no empty content, and current models take no prefill.
  rule(messages.at(-1)?.role === "user", "The conversation must end with a user message.");
  for (const [index, { role, content }] of messages.entries()) {
    rule(content.length > 0 && content.every(({ text }) => text?.trim() !== ""), `messages.${index} is empty.`);
    if (role !== "user") continue;
    // /docs/en/agents-and-tools/tool-use/handle-tool-calls: every result comes in the next message, ahead of any text.
    const calls = messages[index - 1]?.content.flatMap(({ type, id }) => (type === "tool_use" ? id : [])) ?? [];
    const results = content.filter(({ type }) => type === "tool_result");
    const ids = results.map((result) => result.tool_use_id);
    rule(sameSet(calls, ids), `messages.${index} does not answer exactly the calls before it.`);
    rule(
      results.every((result, at) => content[at] === result),
      `messages.${index} has text before a result.`,
    );
  }
  // /docs/en/build-with-claude/prompt-caching
  rule(JSON.stringify(body).split('"cache_control"').length - 1 <= 4, "At most 4 blocks may have cache_control.");
  checkThinking(blocksOf(body));
  return blocksOf(body);
}

function streamed(content: Record<string, unknown>[], stop_reason: string, usage: object): Response {
  const deltasOf = ({ type, thinking, signature, text, input }: Record<string, unknown>): object[] => {
    if (type === "text") return [{ type: "text_delta", text }];
    if (type === "tool_use") return [{ type: "input_json_delta", partial_json: JSON.stringify(input) }];
    return [
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature },
    ];
  };
  const events = [
    { type: "message_start", message: { usage } },
    ...content.flatMap(({ type, id, name }, index) => [
      { type: "content_block_start", index, content_block: { type, id, name, text: "", thinking: "" } },
      ...deltasOf(content[index] ?? {}).map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
  return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
}

function reply(body: Body, step: Step, serial: number): object {
  const content = [
    ...(step.thinks ? [{ type: "thinking", thinking: "Hm.", signature: signatureAfter(blocksOf(body)) }] : []),
    ...callIds(step, `toolu_${serial}`).map((id) => ({ type: "tool_use", id, name: TOOL, input: { id } })),
    ...(step.calls ? [] : [{ type: "text", text: `Answer ${serial}.` }]),
  ];
  const [stop_reason, usage] = [step.calls ? "tool_use" : "end_turn", { input_tokens: 1, output_tokens: 1 }];
  return body.stream ? streamed(content, stop_reason, usage) : { type: "message", content, stop_reason, usage };
}

/** Anthropic's Messages API, for an account on which thinking is bound to its conversation. */
export function anthropic(nextStep: () => Step): StandIn {
  const { fetch, prompts } = strictFetch({ check, reply }, nextStep);
  return { model: createAnthropic({ apiKey: "key", fetch })("claude-opus-5-5"), prompts };
}
