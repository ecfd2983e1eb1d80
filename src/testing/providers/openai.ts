import { createOpenAI } from "@ai-sdk/openai";
import { callIds, rule, type StandIn, type Step, sameSet, strictFetch, TOOL } from "./stand-in";

interface ChatBody {
  messages: { role: string; tool_calls?: { id: string }[]; tool_call_id?: string }[];
}

/** platform.openai.com/docs/guides/function-calling, and the API's own refusals. */
function checkChat({ messages }: ChatBody): unknown[] {
  const waiting = new Set<unknown>();
  for (const [index, { role, tool_calls = [], tool_call_id }] of messages.entries()) {
    if (role === "tool") rule(waiting.delete(tool_call_id), `messages.${index} answers no call before it.`);
    else rule(waiting.size === 0, `The calls before messages.${index} are not all answered.`);
    for (const { id } of tool_calls) waiting.add(id);
  }
  rule(waiting.size === 0, "The last calls are not all answered.");
  return messages;
}

function chatReply(_body: ChatBody, step: Step, serial: number): object {
  const tool_calls = callIds(step, `call_${serial}`).map((id) => ({
    id,
    type: "function",
    function: { name: TOOL, arguments: JSON.stringify({ id }) },
  }));
  const message = { role: "assistant", content: step.calls ? null : `Answer ${serial}.`, tool_calls };
  return { choices: [{ index: 0, message, finish_reason: step.calls ? "tool_calls" : "stop" }] };
}

export function openaiChat(nextStep: () => Step): StandIn {
  const { fetch, prompts } = strictFetch({ check: checkChat, reply: chatReply }, nextStep);
  return { model: createOpenAI({ apiKey: "key", fetch }).chat("gpt-5"), prompts };
}

interface Item {
  type?: string;
  id?: string;
  call_id?: string;
  [field: string]: unknown;
}

/** The Responses API, which stores its replies so that a request may refer to their items by id. */
export function openaiResponses(nextStep: () => Step): StandIn {
  const stored = new Map<unknown, Item>();
  /** For each reasoning item, the item that it led to. */
  const ledTo = new Map<unknown, Item>();

  /** platform.openai.com/docs/guides/reasoning and /guides/function-calling, and the API's own refusals. */
  function check({ input }: { input: Item[] }): unknown[] {
    const items = input.map((item) => (item.type === "item_reference" ? (stored.get(item.id) ?? item) : item));
    const idsOf = (kind: string): unknown[] => items.flatMap(({ type, call_id }) => (type === kind ? call_id : []));
    rule(sameSet(idsOf("function_call"), idsOf("function_call_output")), "Each call needs exactly one output.");
    const isSame = (a: Item | undefined, b: Item | undefined): boolean =>
      (a?.call_id ?? a?.id) === (b?.call_id ?? b?.id);
    for (const [index, item] of items.entries()) {
      rule(item.type !== "item_reference", `Item ${item.id} was not found.`);
      const next = ledTo.get(item.id);
      rule(!next || isSame(next, items[index + 1]), `Reasoning ${item.id} lacks its required following item.`);
      const reasoning = [...ledTo].find(([, led]) => item.id && led.id === item.id)?.[0];
      rule(!reasoning || items[index - 1]?.id === reasoning, `Item ${item.id} lacks its required reasoning item.`);
    }
    return items;
  }

  function reply(_body: unknown, step: Step, serial: number): object {
    const content = [{ type: "output_text", text: `Answer ${serial}.`, annotations: [] }];
    const output: Item[] = callIds(step, `call_${serial}`).map((id) => ({
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name: TOOL,
      arguments: JSON.stringify({ id }),
    }));
    const [first = { type: "message", id: `msg_${serial}`, role: "assistant", content }] = output;
    if (!step.calls) output.push(first);
    if (step.thinks) {
      output.unshift({ type: "reasoning", id: `rs_${serial}`, summary: [] });
      ledTo.set(`rs_${serial}`, first);
    }
    for (const item of output) stored.set(item.id, item);
    return { id: `resp_${serial}`, created_at: 1, output, usage: { input_tokens: 1, output_tokens: 1 } };
  }

  const { fetch, prompts } = strictFetch({ check, reply }, nextStep);
  return { model: createOpenAI({ apiKey: "key", fetch }).responses("gpt-5"), prompts };
}
