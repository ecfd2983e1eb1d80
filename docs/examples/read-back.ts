// Stores a long tool result, shows its preview, and finds a line in it. It needs MEMORY_SODA_API_KEY and no model:
//   npx tsx docs/examples/read-back.ts
import { agentMemory } from "../../src/client/ai";

const memory = agentMemory({
  dataset: "example",
  memoryKey: crypto.randomUUID(),
  previewChars: 60,
  maxDefaultWindow: 60,
});
const log = Array.from({ length: 50_000 }, (_, row) => `job ${row}: ${row === 31_337 ? "FAILED, disk full" : "ok"}`);

await memory.append([
  { role: "user", content: "Which job failed?" },
  { role: "assistant", tool_calls: [{ id: "1", type: "function", function: { name: "log", arguments: "{}" } }] },
  { role: "tool", tool_call_id: "1", content: log.join("\n") },
]);

const { messages, tokenCount } = await memory.prepare();
console.log(`The prompt takes ${tokenCount} tokens, and shows:\n${messages.at(-1)?.content}\n`);
console.log(await memory.callTool("searchThread", { q: "FAILED" }));
