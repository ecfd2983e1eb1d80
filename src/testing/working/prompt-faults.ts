import { isDeepStrictEqual } from "node:util";
import type { Prepared } from "@/contract/working-memory";
import { NO_RESULT } from "@/memory/working/prompt/exchanges";
import { OPENING } from "@/memory/working/prompt/lay-out";
import { countTokens } from "@/models/tokens";

// This file reads the dialects for itself, so that a fault in the product's reader cannot hide from it.

interface Part {
  type?: string;
  text?: string;
  id?: string;
  toolCallId?: string;
  tool_use_id?: string;
  content?: string;
  output?: { value: string };
}

export interface PlainMessage {
  role?: string;
  content?: unknown;
  tool_call_id?: unknown;
  tool_calls?: unknown;
}

/** The smallest thing that must not be lost or doubled: some words, a call or a result. */
interface Atom {
  kind: "words" | "call" | "result";
  id?: string;
  text: string;
}

function atomOf(part: Part): Atom {
  if (part.type === "tool-call" || part.type === "tool_use")
    return { kind: "call", id: part.toolCallId ?? part.id, text: "" };
  if (part.type === "text") return { kind: "words", text: part.text ?? "" };
  return { kind: "result", id: part.toolCallId ?? part.tool_use_id, text: part.output?.value ?? part.content ?? "" };
}

function atomsOf({ content, tool_call_id, tool_calls = [] }: PlainMessage): Atom[] {
  if (typeof tool_call_id === "string") return [{ kind: "result", id: tool_call_id, text: String(content) }];
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : ((content ?? []) as Part[]);
  const calls = (tool_calls as Part[]).map(({ id }): Atom => ({ kind: "call", id, text: "" }));
  return [...parts.map(atomOf), ...calls];
}

function isHumans(message: PlainMessage): boolean {
  return message.role === "user" && atomsOf(message).some((atom) => atom.kind === "words");
}

/** What a provider would refuse. Calls at the very end may still be waiting. */
export function providerFaults(messages: PlainMessage[]): string[] {
  const faults: string[] = [];
  const waiting: (string | undefined)[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "system" && index > 0 && messages[index - 1]?.role !== "system")
      faults.push("a late system message");
    const atoms = atomsOf(message);
    for (const { id } of atoms.filter((atom) => atom.kind === "result")) {
      if (waiting.includes(id)) waiting.splice(waiting.indexOf(id), 1);
      else faults.push(`result ${id} is parted from its call`);
    }
    if (atoms.every((atom) => atom.kind === "result")) continue;
    faults.push(...waiting.splice(0).map((id) => `call ${id} is parted from its result`));
    waiting.push(...atoms.filter((atom) => atom.kind === "call").map((atom) => atom.id));
  }
  return faults;
}

/** The last message that the prompt's checkpoint says it covers, or 0. */
export function coveredBy({ messages }: Prepared): number {
  const first = messages.find((message) => message.role !== "system");
  return Number(/^\[Checkpoint of messages m1 to m(\d+)\./.exec(String(first?.content))?.[1] ?? 0);
}

/** A result may stand as itself, as a preview that names its message, or quoted if its call is gone. */
function standsFor(shown: Atom, sent: Atom, sequence: number): boolean {
  const isQuoted = sent.kind === "result" && shown.text.startsWith("[A tool's output");
  if (!isQuoted && (shown.kind !== sent.kind || shown.id !== sent.id)) return false;
  if (isQuoted && !shown.text.includes(JSON.stringify(sent.id))) return false;
  const text = isQuoted ? JSON.parse(shown.text.slice(shown.text.indexOf("\n"))) : shown.text;
  return text === sent.text || new RegExp(`with ref "m${sequence}["\\.]`).test(text);
}

function coverageFaults(sent: PlainMessage[], prepared: Prepared): string[] {
  const covered = coveredBy(prepared);
  const body = prepared.messages.filter((message) => message.role !== "system").slice(covered > 0 ? 1 : 0);
  const shown = body.flatMap(atomsOf).filter((atom) => ![NO_RESULT, OPENING].includes(atom.text));
  const faults: string[] = [];
  for (let sequence = sent.length; sequence > covered; sequence--) {
    const message = sent[sequence - 1] as PlainMessage;
    for (const atom of message.role === "system" ? [] : atomsOf(message)) {
      const place = shown.findLastIndex((candidate) => standsFor(candidate, atom, sequence));
      if (place === -1) faults.push(`message ${sequence} is in neither the checkpoint nor the tail`);
      else shown.splice(place, 1);
    }
  }
  // Only the human message that a checkpoint keeps may be shown as well as covered.
  const kept = sent.findLast((message, index) => index < covered && isHumans(message));
  const spare = shown.filter((atom) => !kept || !atomsOf(kept).some((words) => isDeepStrictEqual(words, atom)));
  return spare.length > 0 || shown.length > 1 ? [...faults, "a message is shown twice"] : faults;
}

/** Everything that is wrong with a compacted thread's prompt, given all the messages sent to it. */
export function promptFaults(
  sent: PlainMessage[],
  prepared: Prepared,
  tokens = realTokens(prepared.messages),
): string[] {
  const { messages, budget, overBudget, tokenCount } = prepared;
  const faults = [...providerFaults(messages), ...coverageFaults(sent, prepared)];
  if (tokens > tokenCount) faults.push(`${tokens} tokens were counted as ${tokenCount}`);
  if (!overBudget && tokens > Number(budget)) faults.push(`${tokens} tokens are over the budget of ${budget}`);

  // Each comes once, in the place where it was last sent.
  const system = new Set(
    sent
      .filter((message) => message.role === "system")
      .map((message) => message.content)
      .reverse(),
  );
  const shownSystem = messages.filter((message) => message.role === "system").map((message) => message.content);
  if (!isDeepStrictEqual(shownSystem, [...system].reverse())) faults.push("the system messages changed");
  const human = sent.findLast(isHumans);
  const words = human ? atomsOf(human).filter((atom) => atom.kind === "words") : [];
  const shownWords = new Set(messages.flatMap(atomsOf).map((atom) => atom.text));
  if (!words.every((atom) => shownWords.has(atom.text))) faults.push("the latest human message changed");
  return faults;
}

/** By `o200k_base`, over the whole JSON, which is more than a provider charges for. */
export function realTokens(messages: unknown): number {
  return countTokens(JSON.stringify(messages));
}
