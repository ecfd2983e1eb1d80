import type { NewMessage } from "@/contract/messages/message";

export interface TestCall {
  id: string;
  name?: string;
  input?: object;
}

export interface TestResult {
  id: string;
  text: string;
  name?: string;
}

/** Writes tool traffic as one SDK would. */
export interface DialectWriter {
  calls(calls: TestCall[]): NewMessage;
  /** One message for all the results, where the dialect allows it. */
  results(results: TestResult[]): NewMessage[];
}

export const dialects: Record<"ai-sdk" | "openai" | "anthropic", DialectWriter> = {
  "ai-sdk": {
    calls: (calls) => ({
      role: "assistant",
      content: calls.map(({ id, name = "run", input = {} }) => ({
        type: "tool-call",
        toolCallId: id,
        toolName: name,
        input,
      })),
    }),
    results: (results) => [
      {
        role: "tool",
        content: results.map(({ id, text, name = "run" }) => ({
          type: "tool-result",
          toolCallId: id,
          toolName: name,
          output: { type: "text", value: text },
        })),
      },
    ],
  },
  openai: {
    calls: (calls) => ({
      role: "assistant",
      content: null,
      tool_calls: calls.map(({ id, name = "run", input = {} }) => ({
        id,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      })),
    }),
    results: (results) => results.map(({ id, text }) => ({ role: "tool", tool_call_id: id, content: text })),
  },
  anthropic: {
    calls: (calls) => ({
      role: "assistant",
      content: calls.map(({ id, name = "run", input = {} }) => ({ type: "tool_use", id, name, input })),
    }),
    results: (results) => [
      {
        role: "user",
        content: results.map(({ id, text }) => ({ type: "tool_result", tool_use_id: id, content: text })),
      },
    ],
  },
};
