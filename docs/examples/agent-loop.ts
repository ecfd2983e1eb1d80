// An agent reads files far larger than its window. It needs MEMORY_SODA_API_KEY and GOOGLE_GENERATIVE_AI_API_KEY:
//   npx tsx docs/examples/agent-loop.ts
import { readFile } from "node:fs/promises";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";
import { agentMemory } from "../../src/client/ai";

const google = createGoogleGenerativeAI({ baseURL: process.env.GOOGLE_BASE_URL });
const memory = agentMemory({ dataset: "example", memoryKey: "agent-loop", maxContextWindow: 8000 });

const open = tool({
  description: "Read a file of this project.",
  inputSchema: z.object({ path: z.enum(["package.json", "package-lock.json"]) }),
  execute: ({ path }) => readFile(path, "utf8"),
});

const { text } = await generateText({
  model: google("gemini-3.5-flash-lite"),
  prompt: "Which version of pino-std-serializers is locked?",
  tools: { open, ...memory.tools },
  stopWhen: stepCountIs(20),
  prepareStep: memory.prepareStep,
  onFinish: memory.onFinish,
});

console.log(text);
