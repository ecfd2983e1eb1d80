import { estimateTokens } from "@/contract/estimate-tokens";
import { groupBy } from "@/contract/group-by";
import { splitAttachments } from "@/contract/messages/attachment-tokens";
import { type MessageBody, piecesOf, roleOf } from "@/contract/messages/pieces";
import { isHuman, spokenText } from "@/contract/messages/spoken-text";
import { type AgentMemoryOptions, agentMemory } from "./agent-memory";
import { appendHistory } from "./append-history";
import { MemorySoda } from "./memory-soda";
import { MESSAGES_PER_PAGE, toJson } from "./messages";
import { isMemoryText, memoryText } from "./middleware/block";
import type { Inputs, Message } from "./types";

/** The SDK's `AgentInputItem`. */
// biome-ignore lint/suspicious/noExplicitAny: naming the SDK's type would make it a dependency.
type Item = any;

export interface AgentSessionOptions extends Omit<AgentMemoryOptions, "memoryKey"> {
  /** Your own id for the conversation. The same key resumes it. */
  threadKey: string;
  /** What goes into the block. With false there is none. */
  recall?: Omit<Inputs["recall"], "dataset" | "scope" | "threadId" | "query" | "include" | "messageLimit"> | false;
}

interface ModelData {
  input: Item[];
  instructions?: string;
}

/** What the SDK's `tool()` takes. */
export interface SessionTool {
  name: string;
  description: string;
  parameters: { type: "object"; properties: Record<string, Item>; required: string[]; additionalProperties: true };
  strict: false;
  execute(input: unknown): Promise<string>;
}

/** A `Session` of OpenAI's Agents SDK. */
export interface AgentSession {
  /** The id of Soda's thread. */
  getSessionId(): Promise<string>;
  /** The history within its budget. With a limit, the last items whole. */
  getItems(limit?: number): Promise<Item[]>;
  addItems(items: Item[]): Promise<void>;
  /** Takes back the last item, and what was learnt from it. */
  popItem(): Promise<Item | undefined>;
  /** Empties the conversation. Long-term memory keeps what was said. */
  clearSession(): Promise<void>;
  /** Give it to `run` beside the session. It adds the block, and keeps each model call within the budget. */
  callModelInputFilter(args: { modelData: ModelData }): Promise<ModelData>;
  /** The tools by which the model reads back what was shortened: `session.tools.map(tool)`. */
  tools: SessionTool[];
}

/** What the block's wrapping and its message cost. */
const WRAPPING_TOKENS = 30;

/** Soda stores an id once, and the SDK repeats some: `FAKE_ID`, or a completion's id on each item made from it. */
function toMessage({ id, ...item }: Item): MessageBody {
  // The SDK stores a function's call and result without their ids, which OpenAI may refuse in a later run.
  return id === undefined || /^function_call/.test(item.type) ? item : { ...item, itemId: id };
}

function toItem({ itemId, ...body }: MessageBody): Item {
  return itemId === undefined ? body : { id: itemId, ...body };
}

function storedItem(message: Message): Item {
  const { messageId, threadId, sequenceNumber, id, tokens, model, latencyMs, metadata, ...rest } = message;
  const { compactedAt, createdAt, ...body } = rest;
  return toItem(body);
}

/** Stays the same when the SDK tidies an item for storage, and when Soda shows a tool's result as a preview. */
function keyOf(item: Item): string {
  const words = (): string[] => piecesOf(item).flatMap(({ kind, text }) => (kind === "media" ? [] : text));
  return JSON.stringify([roleOf(item), item.callId ?? words()]);
}

/** The same for a message as it was sent and as Soda gives it back, with its fields in another order. */
function fieldsOf(message: MessageBody): string {
  return toJson(Object.fromEntries(Object.entries(message).sort(([a], [b]) => a.localeCompare(b))));
}

/** Where the input goes beyond the thread. Each match must follow the last, so a second "Yes" is new. */
function firstNew(input: string[], known: string[]): number {
  let [from, next] = [0, 0];
  for (const [index, key] of input.entries()) {
    const at = known.indexOf(key, next);
    if (at >= 0) [from, next] = [index + 1, at + 1];
  }
  return from;
}

/** Whether the input has all of these keys, in their order. */
function holdsAll(input: string[], keys: string[]): boolean {
  return input.reduce((found, key) => (key === keys[found] ? found + 1 : found), 0) === keys.length;
}

/** Whether a question follows a reply, as in a history that the app has kept itself. */
function holdsEarlierTurns(items: Item[]): boolean {
  return items.slice(0, Math.max(0, items.findLastIndex(isHuman))).some((item) => roleOf(item) === "assistant");
}

/** For items that Soda has not been sent, and so cannot count. */
function estimatedTokens(items: Item[]): number {
  const split = items.map((item) => splitAttachments(JSON.parse(toJson(item))));
  return split.reduce((total, { json, tokens }) => total + tokens + estimateTokens(json), 0);
}

/** A paused run that was never resumed leaves calls with no result, and a provider refuses a new question after those. */
function withoutUnanswered(items: Item[]): Item[] {
  const answered = new Set(items.filter((item) => roleOf(item) === "tool").map(({ callId }) => callId));
  const kept = items.filter(({ callId }) => callId === undefined || answered.has(callId));
  // OpenAI also refuses reasoning that leads to nothing.
  return kept.filter(
    (item, index) => item.type !== "reasoning" || roleOf(kept[index + 1] ?? { role: "user" }) === "assistant",
  );
}

/**
 * The SDK reads a session before a run and writes to it afterwards, so a session alone cannot shorten a run. The filter
 * therefore stores each step as it comes, and `addItems` leaves out what the filter has stored or added.
 *
 * A run's input is the exception. A guardrail may still block it during the first model call, and the session is not told.
 * So the input is held back until the next step or `addItems`, neither of which comes if it was blocked.
 */
export function agentSession(options: AgentSessionOptions): AgentSession {
  const { threadKey, recall = {}, client = new MemorySoda(), ...rest } = options;
  const memory = agentMemory({ ...rest, client, memoryKey: threadKey });
  /** The keys of the thread's items as the run has them, or null until they are read. */
  let known: string[] | null = null;
  /** Whether those came from `getItems`, and so are all in the run unless the app has left some out. */
  let isKnownFromRun = false;
  /** What the filter has stored in this run, and the SDK has yet to add. */
  let storedEarly: string[] = [];
  /** Checkpoints and previews. The SDK takes what a filter adds for the run's own input. */
  const standIns = new Set<string>();
  /** Whether the SDK has read the session for a run, and has yet to call the model. */
  let isStarting = false;
  /** Whether this run only goes on with a turn that was erased, and so is not stored. */
  let isErased = false;
  let block: { text: string; tokens: number } | undefined;

  async function newest(count: number): Promise<Message[]> {
    await memory.append();
    const found: Message[] = [];
    for (let hasMore = true; hasMore && found.length < count; ) {
      const range = { limit: Math.min(count - found.length, MESSAGES_PER_PAGE), before: found.at(-1)?.sequenceNumber };
      const page = await client.listMessages(await memory.threadId(), { ...range, order: "desc" });
      found.push(...page.messages);
      hasMore = page.hasMore;
    }
    return found.reverse();
  }

  /** Whether these are results of calls that the thread no longer has, as when it was erased while a run was paused. */
  async function answersErased(items: Item[]): Promise<boolean> {
    const [first] = items;
    if (first?.callId === undefined || roleOf(first) !== "tool") return false;
    const call = keyOf({ role: "assistant", callId: first.callId });
    return !known?.includes(call) && !(await newest(MESSAGES_PER_PAGE)).map(storedItem).map(keyOf).includes(call);
  }

  async function store(items: Item[]): Promise<void> {
    for (const item of items) known?.push(keyOf(item));
    isErased = (isErased && !items.some(isHuman)) || (await answersErased(items));
    if (isErased) return;
    if (!holdsEarlierTurns(items)) return memory.append(items.map(toMessage));
    await memory.append();
    isErased = !(await appendHistory(client, await memory.threadId(), items.map(toMessage)));
  }

  /** A query is input that a guardrail may yet block, so it stays out of the recall log. */
  async function recallBlock(query?: string): Promise<NonNullable<typeof block>> {
    if (recall === false) return { text: "", tokens: 0 };
    const request = { ...recall, threadId: await memory.threadId(), modelContextWindow: rest.modelContextWindow };
    const { context, tokenCount } = (
      await client.turn({ ...request, query, logQuery: query === undefined, messages: [] })
    ).recalled;
    return context ? { text: memoryText(context), tokens: tokenCount + WRAPPING_TOKENS } : { text: "", tokens: 0 };
  }

  /** The thread's prompt, and after it the last items of the run, which are `held` back from the thread. */
  async function withinBudget(run: Item[], held: Item[], blockTokens: number): Promise<Item[]> {
    const { messages } = await memory.prepare({ reservedTokens: blockTokens + estimatedTokens(held) });
    // The SDK knows its own items by their identity, so those that Soda left as they were go back themselves.
    const originals = groupBy(run.slice(0, run.length - held.length), (item) => fieldsOf(toMessage(item)));
    const history = messages
      .toReversed()
      .map((message) => {
        const original = originals.get(fieldsOf(message))?.pop();
        if (!original) standIns.add(keyOf(message));
        return original ?? toItem(message);
      })
      .reverse();
    return held.length > 0 ? withoutUnanswered([...history, ...held]) : history;
  }

  function isStored(item: Item): boolean {
    const key = keyOf(item);
    const at = storedEarly.indexOf(key);
    if (at >= 0) storedEarly.splice(at, 1);
    return at >= 0 || standIns.has(key) || isMemoryText(spokenText(item));
  }

  return {
    getSessionId: memory.threadId,

    async getItems(limit) {
      if (limit !== undefined) return (await newest(limit)).map(storedItem);
      const items = (await memory.prepare()).messages.map(toItem);
      [known, isKnownFromRun, isStarting, isErased] = [withoutUnanswered(items).map(keyOf), true, true, false];
      return items;
    },

    addItems: (items) => store(items.filter((item) => !isStored(item))),

    async popItem() {
      const [last] = await newest(1);
      if (!last) return undefined;
      await client.rewind(last.threadId, last.sequenceNumber - 1);
      [known, storedEarly] = [null, []];
      return storedItem(last);
    },

    async clearSession() {
      await memory.append();
      await client.clearThread(await memory.threadId());
      [known, storedEarly] = [null, []];
    },

    async callModelInputFilter({ modelData }) {
      // A run that resumes after a tool's approval does not read the session.
      if (!known) [known, isKnownFromRun] = [(await newest(MESSAGES_PER_PAGE)).map(storedItem).map(keyOf), false];
      const keys = modelData.input.map(keyOf);
      // What a handoff's filter or a `sessionInputCallback` left out must not come back from the thread, even in a summary.
      const isFiltered = isKnownFromRun && !holdsAll(keys, known);
      const added = modelData.input.slice(firstNew(keys, known));
      const heldFrom = isStarting && added.some(isHuman) ? 0 : added.findLastIndex((item) => !isHuman(item)) + 1;
      const [passed, held] = [added.slice(0, heldFrom), added.slice(heldFrom)];
      const question = held.findLast(isHuman);
      isStarting = false;
      if (question) {
        [block, storedEarly] = [undefined, []];
        standIns.clear();
      }
      storedEarly.push(...passed.map(keyOf));
      await store(passed);

      // Every step gets the same block, so that each prompt extends the one before.
      block ??= await recallBlock(question && spokenText(question));
      const input =
        isFiltered || isErased ? [...modelData.input] : await withinBudget(modelData.input, held, block.tokens);
      if (block.text) input.splice(Math.max(0, input.findLastIndex(isHuman)), 0, { role: "user", content: block.text });
      return { ...modelData, input };
    },

    tools: memory.toolDefinitions.map(({ name, description, parameters }) => ({
      name,
      description,
      parameters: { ...parameters, additionalProperties: true } as SessionTool["parameters"],
      strict: false,
      execute: async (input) => JSON.stringify(await memory.callTool(name, input)),
    })),
  };
}
