import type { Tool } from "ai";
import type { z } from "zod";
import { type Binding, type LongTermTool, longTermTools, type ToolProcedures } from "@/contract/long-term-tools";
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
  };
}

/** `recall`, `remember` and `forget` for the AI SDK. They work in one dataset, which the model cannot change. */
export function memoryTools({ dataset, scope, client = new MemorySoda() }: MemoryToolsOptions): MemoryTools {
  function bind<Input extends z.ZodObject, Output>(tool: LongTermTool<Input, Output>): Tool<z.output<Input>, Output> {
    const execute = (input: z.output<Input>, options: { abortSignal?: AbortSignal }): Promise<Output> =>
      tool.run(proceduresOf(client, { signal: options.abortSignal }), { dataset, scope }, input);
    // The SDK's type is conditional on the output, so it cannot be checked while that is generic.
    return { description: tool.description, inputSchema: tool.input, execute } as unknown as Tool<
      z.output<Input>,
      Output
    >;
  }
  const { recall, remember, forget } = longTermTools;
  return { recall: bind(recall), remember: bind(remember), forget: bind(forget) };
}

const lookUp = longTermTools.recall.input.pick({ query: true });

/** Memory Soda's one tool: it recalls, and gives the block as text. */
export function memoryTool(
  options: MemoryToolsOptions & { memory?: MemorySoda; limit?: number },
): Tool<z.output<typeof lookUp>, string> {
  const { dataset, scope, limit, client = options.memory ?? new MemorySoda() } = options;
  return {
    description: "Look up what is remembered about the user from earlier conversations.",
    inputSchema: lookUp,
    async execute({ query }, { abortSignal: signal }) {
      const { context } = await client.recall({ dataset, scope, limit, query }, { signal });
      return context || "Nothing is remembered about that.";
    },
  };
}
