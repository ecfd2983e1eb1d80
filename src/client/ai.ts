export { type AgentMemory, type AgentMemoryOptions, agentMemory, type ToolDefinition } from "./agent-memory";
export { type MemoryTools, type MemoryToolsOptions, memoryTools } from "./memory-tools";
export { type MemoryMiddlewareOptions, memoryMiddleware } from "./middleware/memory-middleware";
