import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { SodaError } from "@/contract/errors";
import { datasetName, scope } from "@/contract/fields";
import { recallOptions } from "@/contract/recall";
import { authorizeTransport, type HttpContext } from "../authorize";
import type { ApiReply, ApiRequest } from "../http/exchange";
import { askFetchHandler } from "../http/fetch-bridge";
import { parseJson, readText } from "../http/read-body";
import { wrongMethod } from "../http/rest";
import { createMcpServer, type McpCaller } from "./create-mcp-server";

/** Strict, since a misspelt `scope` would let the model into every scope. */
const address = z.strictObject({
  dataset: datasetName.optional(),
  datasets: z.literal("all").optional(),
  scope: scope.optional(),
  shared: recallOptions.shape.shared,
});

/** The levels that JSON-RPC puts around a tool's arguments. */
const RPC_DEPTH = 2;

const toolCall = z.object({ params: z.object({ arguments: z.looseObject({}) }) });

async function callerOf(request: ApiRequest, ctx: HttpContext, body: unknown): Promise<McpCaller> {
  const query = new URLSearchParams(request.query);
  const named = query.has("shared") ? query.getAll("shared").flatMap((names) => names.split(",")) : undefined;
  const { data, error } = address.safeParse({ ...Object.fromEntries(query), shared: named });
  const naming = data?.dataset ? data : toolCall.safeParse(body).data?.params.arguments;
  const access = await authorizeTransport(ctx, naming);
  if (error) {
    const options = "?dataset=, ?datasets=all, ?scope= and ?shared=";
    throw new SodaError("invalid", `The address takes only ${options}. ${z.prettifyError(error)}`);
  }
  const dataset = data.dataset ?? access.onlyDataset ?? undefined;
  if (dataset === undefined && !data.datasets) {
    throw new SodaError(
      "invalid",
      "Say whose memory this is: add ?dataset=NAME to the address, or use a key that is bound to a dataset. " +
        "To let the model read and erase every dataset of the project, add ?datasets=all.",
    );
  }
  return { ctx, readOnly: access.readOnly, dataset, scope: data.scope, shared: data.shared ?? access.sharedDatasets };
}

/** Nothing is ever pushed to a client, so a reply is plain JSON, and no stream is held open. */
async function answer(request: Request, parsedBody: unknown, caller: McpCaller): Promise<Response> {
  if (!(await isLegacyRequest(request, parsedBody))) {
    return createMcpHandler(() => createMcpServer(caller), { maxSubscriptions: 0 }).fetch(request, { parsedBody });
  }
  // The SDK's handler would answer these clients with an event stream, which costs both sides more.
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await createMcpServer(caller).connect(transport);
  return transport.handleRequest(request, { parsedBody });
}

/** MCP over streamable HTTP. It keeps no session, so any instance can take any request, and each is authorised anew. */
export async function serveMcp(request: ApiRequest, ctx: HttpContext): Promise<ApiReply> {
  const parsedBody = parseJson(await readText(request), RPC_DEPTH);
  const caller = await callerOf(request, ctx, parsedBody);
  if (request.method !== "POST") return wrongMethod(["POST"], ctx.requestId);
  return askFetchHandler((fetchRequest) => answer(fetchRequest, parsedBody, caller), request, { body: "" });
}
