import { type CallToolResult, McpServer, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import type { z } from "zod";
import { datasetRef } from "@/contract/fields";
import { longTermTools } from "@/contract/long-term-tools";
import { isRecord } from "@/contract/messages/pieces";
import { recallOptions } from "@/contract/recall";
import type { Binding, LongTermTool } from "@/contract/tool-definition";
import { version } from "../../../package.json";
import type { HttpContext } from "../authorize";
import { reportError } from "../errors";
import { appRouter } from "../router";
import { unknownFields } from "../unknown-fields";

/** With no `dataset`, each tool takes one as an argument. */
export interface McpCaller extends Partial<Binding> {
  ctx: HttpContext;
  readOnly: boolean;
}

type AnyTool = LongTermTool<z.ZodObject, object>;

const INSTRUCTIONS =
  "Soda is long-term memory, kept across sessions: facts about the user and their projects, earlier conversations, " +
  "and notes. Call `recall` as you start a task, and before an answer that may depend on the past. Save what a " +
  "later session will need: one claim with `remember`, and a lesson, decision or procedure with `save_note`.";

/** A model that chooses the dataset may choose the shared ones too. */
function bindingOf({ dataset, scope, shared = [] }: McpCaller, input: Record<string, unknown>): Binding {
  if (dataset !== undefined) return { dataset, scope, shared };
  const named = [input.shared, input.from].flat().filter((name) => typeof name === "string");
  return { dataset: String(input.dataset), scope, shared: [...shared, ...named] };
}

async function callTool(tool: AnyTool, caller: McpCaller, input: Record<string, unknown>): Promise<CallToolResult> {
  const { ctx } = caller;
  try {
    const result = await tool.run(appRouter.createCaller(ctx), bindingOf(caller, input), input);
    return { content: [{ type: "text", text: JSON.stringify(result) }] };
  } catch (error) {
    // The SDK would answer with any error's message, and a database's holds the query.
    return {
      isError: true,
      content: [{ type: "text", text: reportError(error, ctx.requestId, ctx.services.log).error }],
    };
  }
}

function parsedOr(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/**
 * Arguments as their sender meant them. Clients and models send `""` or `null` for an argument that they leave out,
 * and a list, an object, a number or a boolean as JSON text.
 */
function asMeant(sent: unknown, schema: z.core.JSONSchema._JSONSchema | undefined): unknown {
  if (typeof schema !== "object") return sent;
  const isJson =
    typeof sent === "string" && (schema.type === "array" ? /^\s*[[{]/.test(sent) : schema.type !== "string");
  const value = isJson && schema.type ? parsedOr(sent) : sent;
  if (schema.type === "array") return [value].flat().map((item) => asMeant(item, [schema.items].flat()[0]));
  const { properties, required = [] } = schema;
  if (!properties || !isRecord(value)) return value;
  const isBlank = (item: unknown): boolean => item === null || (typeof item === "string" && item.trim() === "");
  const given = Object.entries(value).filter(([name, item]) => required.includes(name) || !isBlank(item));
  return Object.fromEntries(given.map(([name, item]) => [name, asMeant(item, properties[name])]));
}

/** A server lasts for one request, and would make the JSON Schema again in each. */
function withJsonSchema(schema: z.ZodObject): StandardSchemaWithJSON<unknown, Record<string, unknown>> {
  const standard = schema["~standard"];
  const json = standard.jsonSchema.input({ target: "draft-2020-12" });
  function validate(sent: unknown): ReturnType<typeof standard.validate> {
    const meant = asMeant(sent, json);
    const issues = unknownFields(schema, meant);
    return issues.length > 0 ? { issues } : standard.validate(meant);
  }
  return { "~standard": { ...standard, validate, jsonSchema: { ...standard.jsonSchema, input: () => json } } };
}

const TOOLS = Object.entries<AnyTool>(longTermTools).map(([name, tool]) => ({
  name,
  tool,
  bound: withJsonSchema(tool.input),
  unbound: withJsonSchema(
    tool.input.extend({ ...datasetRef.shape, ...(name === "recall" && { shared: recallOptions.shape.shared }) }),
  ),
  annotations: {
    readOnlyHint: tool.effect === "reads",
    destructiveHint: tool.effect === "deletes",
    openWorldHint: false,
  },
}));

export function createMcpServer(caller: McpCaller): McpServer {
  const capabilities = { tools: { listChanged: false } };
  const server = new McpServer({ name: "soda", version }, { instructions: INSTRUCTIONS, capabilities });
  for (const { name, tool, bound, unbound, annotations } of TOOLS) {
    if (caller.readOnly && tool.effect !== "reads") continue;
    const inputSchema = caller.dataset === undefined ? unbound : bound;
    const config = { description: tool.description, inputSchema, annotations };
    server.registerTool(name, config, (args) => callTool(tool, caller, args));
  }
  return server;
}
