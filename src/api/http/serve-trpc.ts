import { getTRPCErrorFromUnknown, getTRPCErrorShape } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { refuseUnknownQuery } from "@/api/unknown-fields";
import { SodaError } from "@/contract/errors";
import { limits } from "@/contract/limits";
import type { RequestContext } from "../authorize";
import { refusalIn } from "../errors";
import { type ListedProcedure, procedures } from "../procedure-list";
import { appRouter } from "../router";
import { type ApiReply, type ApiRequest, isStream, jsonReply } from "./exchange";
import { askFetchHandler } from "./fetch-bridge";
import { parseJson, readText } from "./read-body";
import { errorReply, retryHeaders } from "./rest";

export const TRPC_PATH = "/api/trpc";

/** A refusal in tRPC's own envelope, which is the only one that its clients read. */
function trpcErrorReply(cause: unknown, ctx: RequestContext): ApiReply {
  const error = getTRPCErrorFromUnknown(cause);
  const config = appRouter._def._config;
  const shape = getTRPCErrorShape({ config, error, ctx, type: "unknown", path: undefined, input: undefined });
  return errorReply(shape.data, { error: shape });
}

/** The procedure, if the request is one plain call of it, as nearly all of the client's are. */
function singleCall(request: ApiRequest): ListedProcedure | undefined {
  if (request.method !== "POST" || request.query !== "") return undefined;
  const name = request.path.slice(TRPC_PATH.length + 1);
  return procedures.find((procedure) => procedure.name === name && procedure.type !== "subscription");
}

/** The same reply as tRPC's own handler gives, without the fetch objects and abort signals that it costs. */
async function callOne(procedure: ListedProcedure, request: ApiRequest, ctx: RequestContext): Promise<ApiReply> {
  const data = await procedure.call(ctx, parseJson(await readText(request)));
  if (isStream(data)) throw new SodaError("invalid", "This procedure streams. Call it through httpBatchStreamLink.");
  return jsonReply(200, { result: { data } });
}

async function callThroughTrpc(request: ApiRequest, ctx: RequestContext): Promise<ApiReply> {
  const query = new URLSearchParams(request.query);
  refuseUnknownQuery(query, ["batch", "input"]);
  const body = request.method === "POST" ? await readText(request) : "";
  // tRPC parses the input again. This parse is for the limits.
  parseJson(body || (query.get("input") ?? ""), query.has("batch") ? 1 : 0);
  const streams = [request.header("trpc-accept"), request.header("accept")].includes("application/jsonl");
  const handler = (req: Request): Promise<Response> =>
    fetchRequestHandler({
      endpoint: TRPC_PATH,
      router: appRouter,
      req,
      createContext: () => ctx,
      allowMethodOverride: true,
      maxBatchSize: limits.batchCalls,
      responseMeta: ({ errors }) => ({ headers: retryHeaders(refusalIn(errors[0])?.details ?? {}) }),
    });
  return askFetchHandler(handler, request, { body, streams });
}

export function serveTrpc(request: ApiRequest, ctx: RequestContext): Promise<ApiReply> {
  const procedure = singleCall(request);
  const replying = procedure ? callOne(procedure, request, ctx) : callThroughTrpc(request, ctx);
  return replying.catch((error: unknown) => trpcErrorReply(error, ctx));
}
