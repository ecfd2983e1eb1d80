import { getTRPCErrorFromUnknown, getTRPCErrorShape } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { limits } from "@/contract/limits";
import type { RequestContext } from "../authorize";
import { appRouter } from "../router";
import type { ApiReply, ApiRequest } from "./exchange";
import { askFetchHandler } from "./fetch-bridge";
import { parseJson, readText } from "./read-body";
import { errorReply } from "./rest";

export const TRPC_PATH = "/api/trpc";

/** A refusal in tRPC's own envelope, which is the only one that its clients read. */
function trpcErrorReply(cause: unknown, ctx: RequestContext): ApiReply {
  const error = getTRPCErrorFromUnknown(cause);
  const config = appRouter._def._config;
  const shape = getTRPCErrorShape({ config, error, ctx, type: "unknown", path: undefined, input: undefined });
  return errorReply(shape.data, { error: shape });
}

async function callProcedures(request: ApiRequest, ctx: RequestContext): Promise<ApiReply> {
  const query = new URLSearchParams(request.query);
  const body = request.method === "POST" ? await readText(request) : "";
  // tRPC parses the input again. This parse is for the limits.
  parseJson(body || (query.get("input") ?? ""), query.has("batch") ? 1 : 0);
  const handler = (req: Request): Promise<Response> =>
    fetchRequestHandler({
      endpoint: TRPC_PATH,
      router: appRouter,
      req,
      createContext: () => ctx,
      allowMethodOverride: true,
      maxBatchSize: limits.batchCalls,
    });
  return askFetchHandler(handler, request, body);
}

export function serveTrpc(request: ApiRequest, ctx: RequestContext): Promise<ApiReply> {
  return callProcedures(request, ctx).catch((error: unknown) => trpcErrorReply(error, ctx));
}
