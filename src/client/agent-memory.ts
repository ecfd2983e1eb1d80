import type { Tool } from "ai";
import { z } from "zod";
import type { CompactionSettings } from "@/contract/settings/compaction";
import { type Chunk, isReadBackTool, readBackTools, type ThreadHits } from "@/contract/working-memory";
import { type LoopHooks, loopHooks } from "./agent-memory-loop";
import { appendHistory } from "./append-history";
import { MemorySodaError } from "./errors";
import { Journal } from "./journal";
import { MemorySoda } from "./memory-soda";
import { MESSAGES_PER_PAGE } from "./messages";
import type { Prepared } from "./types";

export interface AgentMemoryOptions extends Partial<Omit<CompactionSettings, "enabled">> {
  dataset: string;
  /** Names the thread within the dataset: the same key resumes the same conversation. "agent_memory" by default. */
  memoryKey?: string;
  scope?: string;
  /** The window of the model that you call, in tokens. */
  modelContextWindow?: number;
  /** Tokens that you add to each step, such as `system` and tool definitions. They come out of the budget. */
  reservedTokens?: number;
  /** By default `new MemorySoda()`. */
  client?: MemorySoda;
}

type ReadInput = z.output<typeof readBackTools.readReference.input>;
type SearchInput = z.output<typeof readBackTools.searchThread.input>;

export interface ToolDefinition {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface AgentMemory extends LoopHooks {
  /** For the AI SDK: spread them into your own tools. */
  tools: { readReference: Tool<ReadInput, Chunk>; searchThread: Tool<SearchInput, ThreadHits> };
  /** The same tools for any other loop, which runs them through `callTool`. */
  toolDefinitions: ToolDefinition[];
  /** Send the model the result as JSON. */
  callTool(name: string, input: unknown): Promise<Chunk | ThreadHits>;
  /** Stores messages of any dialect, after any that an earlier failure left unsent. */
  append(messages?: readonly object[]): Promise<void>;
  /** `reservedTokens` are for this call, on top of those in the options. */
  prepare(options?: { reservedTokens?: number }): Promise<Prepared>;
  threadId(): Promise<string>;
}

/** Even at a token a character, a chunk this long leaves the prompt room to show it whole. */
const CHUNK_CHARS_PER_BUDGET_TOKEN = 0.5;

function toolDefinitions(): ToolDefinition[] {
  return Object.entries(readBackTools).map(([name, { description, input }]) => {
    const { $schema, ...parameters } = z.toJSONSchema(input, { io: "input" });
    return { name, description, parameters };
  });
}

/** Working memory for an agent: every message is stored, each step stays in budget, and the model can read back the rest. */
export function agentMemory(options: AgentMemoryOptions): AgentMemory {
  const { dataset, memoryKey = "agent_memory", scope, modelContextWindow, reservedTokens, ...rest } = options;
  const { client = new MemorySoda(), ...properties } = rest;
  const settings = { compaction: { ...properties, enabled: true } };
  let knownId: string | undefined;
  let longestChunk: number | undefined;

  async function threadId(): Promise<string> {
    knownId ??= (await client.createThread({ dataset, key: memoryKey, scope, settings })).threadId;
    return knownId;
  }

  const journal = new Journal(client, threadId);
  const append = (messages: readonly object[] = []): Promise<void> => journal.append(messages);

  async function prepare(more: { reservedTokens?: number } = {}): Promise<Prepared> {
    await append();
    const reserved = (reservedTokens ?? 0) + (more.reservedTokens ?? 0);
    const prepared = await client.prepare(await threadId(), { modelContextWindow, reservedTokens: reserved });
    if (prepared.budget) longestChunk = Math.ceil(prepared.budget * CHUNK_CHARS_PER_BUDGET_TOKEN);
    return prepared;
  }

  async function read({ ref, offset, limit = longestChunk }: ReadInput): Promise<Chunk> {
    return client.readReference(await threadId(), ref, {
      offset,
      limit: limit && Math.min(limit, longestChunk ?? limit),
    });
  }

  async function search({ q, cursor }: SearchInput): Promise<ThreadHits> {
    return client.searchThread(await threadId(), q, { cursor });
  }

  async function callTool(name: string, input: unknown): Promise<Chunk | ThreadHits> {
    if (!isReadBackTool(name)) throw new MemorySodaError(`${name} is not a memory tool: see toolDefinitions.`);
    const { data, error } = readBackTools[name].input.safeParse(input);
    if (error) throw new MemorySodaError(z.prettifyError(error));
    return "ref" in data ? read(data) : search(data);
  }

  const { readReference, searchThread } = readBackTools;
  return {
    ...loopHooks({
      append: (messages, call) => journal.append(messages, call),
      appendHistory: async (messages) => appendHistory(client, await threadId(), messages),
      prepare,
      async newest(count) {
        const limit = Math.min(count, MESSAGES_PER_PAGE);
        return (await client.listMessages(await threadId(), { order: "desc", limit })).messages;
      },
    }),
    tools: {
      readReference: { description: readReference.description, inputSchema: readReference.input, execute: read },
      searchThread: { description: searchThread.description, inputSchema: searchThread.input, execute: search },
    },
    toolDefinitions: toolDefinitions(),
    callTool,
    append,
    prepare,
    threadId,
  };
}
