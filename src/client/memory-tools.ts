import type { Tool } from "ai";
import type { z } from "zod";
import { longTermTools } from "@/contract/long-term-tools";
import type { Binding, LongTermTool, ToolProcedures } from "@/contract/tool-definition";
import type { CallOptions } from "./connection";
import { MemorySoda } from "./memory-soda";

export interface MemoryToolsOptions extends Binding {
  /** By default `new MemorySoda()`. */
  client?: MemorySoda;
}

type ToolOf<Definition> =
  Definition extends LongTermTool<infer Input, infer Output> ? Tool<z.output<Input>, Output> : never;

export type MemoryTools = { [Name in keyof typeof longTermTools]: ToolOf<(typeof longTermTools)[Name]> };

function proceduresOf(client: MemorySoda, call: CallOptions): ToolProcedures {
  return {
    recall: (input) => client.recall(input, call),
    addFacts: ({ dataset, facts }) => client.addFacts(dataset, facts, call),
    deleteFacts: ({ dataset, factIds }) => client.deleteFacts(dataset, { factIds }, call),
    getThread: ({ threadId }) => client.getThread(threadId, call),
    deleteMessage: ({ threadId, messageId }) => client.deleteMessage(threadId, messageId, call),
    putNote: ({ dataset, ...note }) => client.putNote(dataset, note, call),
    getNote: ({ dataset, key }) => client.getNote(dataset, key, {}, call),
    listNotes: ({ dataset, ...options }) => client.listNotes(dataset, options, call),
    deleteNote: ({ dataset, key }) => client.deleteNote(dataset, key, {}, call),
  };
}

/** The MCP server's tools, for the AI SDK. They write to one dataset, which the model cannot change. */
export function memoryTools({ dataset, scope, shared, client = new MemorySoda() }: MemoryToolsOptions): MemoryTools {
  const tools = Object.entries<LongTermTool<z.ZodObject, object>>(longTermTools).map(([name, tool]) => {
    const execute = (input: Record<string, unknown>, options: { abortSignal?: AbortSignal }): Promise<object> =>
      tool.run(proceduresOf(client, { signal: options.abortSignal }), { dataset, scope, shared }, input);
    return [name, { description: tool.description, inputSchema: tool.input, execute }];
  });
  return Object.fromEntries(tools);
}

const lookUp = longTermTools.recall.input.pick({ query: true });

/** Memory Soda's one tool: it recalls, and gives the block as text. */
export function memoryTool(
  options: MemoryToolsOptions & { memory?: MemorySoda; limit?: number },
): Tool<z.output<typeof lookUp>, string> {
  const { dataset, scope, shared, limit, client = options.memory ?? new MemorySoda() } = options;
  return {
    description: "Look up what is remembered about the user from earlier conversations.",
    inputSchema: lookUp,
    async execute({ query }, { abortSignal: signal }) {
      const { context } = await client.recall({ dataset, scope, shared, limit, query }, { signal });
      return context || "Nothing is remembered about that.";
    },
  };
}
