export { type AgentSession, type AgentSessionOptions, agentSession, type SessionTool } from "./agent-session";
