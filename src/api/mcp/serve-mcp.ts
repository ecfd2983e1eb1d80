import { createMcpHandler } from "@modelcontextprotocol/server";
import { z } from "zod";
import { SodaError } from "@/contract/errors";
import { datasetName, scope } from "@/contract/fields";
import { authorizeProject, type RequestContext } from "../authorize";
import type { ApiReply, ApiRequest } from "../http/exchange";
import { askFetchHandler } from "../http/fetch-bridge";
import { parseJson, readText } from "../http/read-body";
import { wrongMethod } from "../http/rest";
import { createMcpServer, type McpCaller } from "./create-mcp-server";

/** Strict, since a misspelt `dataset` would leave the choice of one to the model. */
const address = z.strictObject({ dataset: datasetName.optional(), scope: scope.optional() });

/** The levels that JSON-RPC puts around a tool's arguments. */
const RPC_DEPTH = 2;

async function callerOf(request: ApiRequest, ctx: Required<RequestContext>): Promise<McpCaller> {
  // The procedures that a tool calls count against the key's limit, so the request itself does not.
  const { access } = await authorizeProject(ctx, null, { calls: 0 });
  const { data, error } = address.safeParse(Object.fromEntries(new URLSearchParams(request.query)));
  if (error) throw new SodaError("invalid", `The address takes only ?dataset= and ?scope=. ${z.prettifyError(error)}`);
  const dataset = data.dataset ?? access.onlyDataset ?? undefined;
  return { ctx, readOnly: access.readOnly, dataset, scope: data.scope };
}

/** MCP over streamable HTTP. It keeps no session, so any instance can take any request, and each is authorised anew. */
export async function serveMcp(request: ApiRequest, ctx: Required<RequestContext>): Promise<ApiReply> {
  const caller = await callerOf(request, ctx);
  if (request.method !== "POST") return wrongMethod(["POST"], ctx.requestId);
  const body = await readText(request);
  const parsedBody = parseJson(body, RPC_DEPTH);
  // Nothing is ever pushed to a client, so no stream is held open for one.
  const handler = createMcpHandler(() => createMcpServer(caller), { maxSubscriptions: 0 });
  return askFetchHandler((fetchRequest) => handler.fetch(fetchRequest, { parsedBody }), request, body);
}
