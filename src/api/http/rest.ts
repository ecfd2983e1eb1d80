import { isDeepStrictEqual } from "node:util";
import { type ErrorBody, type ErrorDetails, errorStatus, SodaError } from "@/contract/errors";
import type { HttpContext } from "../authorize";
import { invalidInput, reportError } from "../errors";
import { refuseUnknownQuery } from "../unknown-fields";
import { type ApiReply, type ApiRequest, isStream, jsonReply } from "./exchange";
import { parseJson, readText } from "./read-body";
import { pathFields, type Route, routesAt } from "./rest-routes";
import { inputSchemaOf, typedFields } from "./typed-fields";

type Context = HttpContext;

export function retryHeaders({ retryAfterMs }: ErrorDetails): Record<string, string> {
  return retryAfterMs === undefined ? {} : { "retry-after": String(Math.ceil(retryAfterMs / 1000)) };
}

export function errorReply(body: ErrorBody, wrapped: unknown = body): ApiReply {
  const reply = jsonReply(errorStatus[body.code], wrapped);
  Object.assign(reply.headers, retryHeaders(body));
  if (body.code === "unauthorized") reply.headers["www-authenticate"] = "Bearer";
  return reply;
}

async function readInput(request: ApiRequest, route: Route): Promise<object> {
  const inPath = typedFields(route.procedure, pathFields(route, request.path));
  const query = new URLSearchParams(request.query);
  const inQuery = typedFields(route.procedure, query);
  const inBody = route.method === "GET" ? {} : (parseJson(await readText(request)) ?? {});
  if (typeof inBody !== "object" || Array.isArray(inBody))
    throw new SodaError("invalid", "The body must be a JSON object.");
  const input: Record<string, unknown> = { ...inQuery, ...inBody, ...inPath };
  // A message's body may hold anything, such as the id of the thread that it was copied from. Its query string may not.
  const { properties = {}, additionalProperties: isMessage } = inputSchemaOf(route.procedure);
  if (isMessage) refuseUnknownQuery(query, Object.keys(properties));
  for (const [name, value] of [...Object.entries(inQuery), ...Object.entries(isMessage ? {} : inBody)]) {
    if (isDeepStrictEqual(value, input[name])) continue;
    throw invalidInput([{ path: [name], message: "The path, the query string and the body must not disagree." }]);
  }
  return input;
}

/** The first item is awaited before any header goes out, so that a refusal still gets its status. */
async function jsonLinesReply(items: AsyncIterable<unknown>, ctx: Context): Promise<ApiReply> {
  const iterator = items[Symbol.asyncIterator]();
  const first = await iterator.next();
  async function* lines(): AsyncGenerator<string> {
    try {
      for (let item = first; !item.done; item = await iterator.next()) yield `${JSON.stringify(item.value)}\n`;
    } catch (error) {
      // Throwing breaks the connection, so that part of an export cannot pass for the whole.
      throw new Error(reportError(error, ctx.requestId, ctx.services.log).error);
    } finally {
      await iterator.return?.();
    }
  }
  return { status: 200, headers: { "content-type": "application/x-ndjson; charset=utf-8" }, body: lines() };
}

export function wrongMethod(allowed: string[], requestId: string): ApiReply {
  const allow = [...new Set(allowed)].join(", ");
  const reply = errorReply({ error: `This path takes only ${allow}.`, code: "method_not_allowed", requestId });
  reply.headers.allow = allow;
  return reply;
}

/** Calls the procedure whose `rest` meta matches the request. */
export async function serveRest(request: ApiRequest, ctx: Context): Promise<ApiReply> {
  const routes = routesAt(request.path);
  if (routes.length === 0)
    throw new SodaError("not_found", "No route has this path. Check it, and URL-encode names in it.");
  const method = request.method === "HEAD" ? "GET" : request.method;
  const route = routes.find((candidate) => candidate.method === method);
  if (!route)
    return wrongMethod(
      routes.map((other) => other.method),
      ctx.requestId,
    );
  const result = await route.procedure.call(ctx, await readInput(request, route));
  return isStream(result) ? jsonLinesReply(result, ctx) : jsonReply(route.status, result);
}
