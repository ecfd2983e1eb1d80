export { type AgentMemory, type AgentMemoryOptions, agentMemory, type ToolDefinition } from "./agent-memory";
export {
  type AnthropicMemory,
  type AnthropicMemoryOptions,
  anthropicMemory,
  type MemoryCommand,
} from "./anthropic-memory";
export { type MemoryTools, type MemoryToolsOptions, memoryTool, memoryTools } from "./memory-tools";
export { toMemoryMessages } from "./middleware/history";
export { type MemoryMiddlewareOptions, memoryMiddleware } from "./middleware/memory-middleware";
