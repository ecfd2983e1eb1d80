import { SodaError } from "@/contract/errors";
import { isRecord } from "@/contract/messages/pieces";
import { authorizeTransport, type HttpContext } from "../authorize";
import { invalidInput, reportError } from "../errors";
import { type ApiReply, type ApiRequest, jsonReply } from "../http/exchange";
import { parseJson, readText } from "../http/read-body";
import { errorReply } from "../http/rest";
import { pathFields } from "../http/rest-routes";
import { proceduresOf } from "../trpc";
import { UNSUPPORTED } from "./requests";
import { mem0Router } from "./router";

/** `{name}` in a path is an input field. */
export const ROUTES: [method: string, path: string, procedure: string][] = [
  ["GET", "/v1/ping", "ping"],
  ["POST", "/v3/memories/add", "add"],
  ["POST", "/v3/memories/search", "search"],
  ["POST", "/v3/memories", "list"],
  ["GET", "/v1/memories/{memory_id}", "get"],
  ["PUT", "/v1/memories/{memory_id}", "update"],
  ["DELETE", "/v1/memories/{memory_id}", "delete"],
  ["GET", "/v1/memories/{memory_id}/history", "history"],
  ["DELETE", "/v1/memories", "deleteAll"],
  ["PUT", "/v1/batch", "batchUpdate"],
  ["DELETE", "/v1/batch", "batchDelete"],
  ["GET", "/v1/entities", "listEntities"],
  ["DELETE", "/v1/entities/{type}/{name}", "deleteEntity"],
  ["DELETE", "/v2/entities/{type}/{name}", "deleteEntity"],
  ["GET", "/v1/event/{memory_id}", "getEvent"],
];

const procedures = new Map(proceduresOf(mem0Router));
const routes = ROUTES.map(([method, path, name]) => ({
  method,
  name: `mem0.${name}`,
  pattern: new RegExp(`^${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}/?$`),
}));

function notServed(path: string): SodaError {
  const feature = /webhooks|projects|profile|exports|summary|feedback|events/.exec(path)?.[0];
  if (feature) return new SodaError("invalid", `Soda does not serve this part of Mem0's API: ${feature}.`);
  return new SodaError("invalid", "Soda serves only the routes that Mem0's current clients call. Upgrade mem0ai.");
}

/** A null is a field that was left out. */
async function readInput(request: ApiRequest, pattern: RegExp): Promise<Record<string, unknown>> {
  const body = request.method === "GET" ? {} : (parseJson(await readText(request)) ?? {});
  if (!isRecord(body)) throw new SodaError("invalid", "The body must be a JSON object.");
  const input = new Map<string, unknown>();
  const fields = [
    ...pathFields({ pattern }, request.path),
    ...new URLSearchParams(request.query),
    ...Object.entries(body),
  ];
  for (const [field, value] of fields) {
    if (value === null) continue;
    if (input.has(field)) throw invalidInput([{ path: [field], message: "Give it once." }]);
    if (!Object.hasOwn(UNSUPPORTED, field)) input.set(field, value);
    else if (value !== "false" && JSON.stringify(value) !== "[]")
      throw new SodaError("invalid", `${field} is not supported. ${UNSUPPORTED[field]}`);
  }
  return Object.fromEntries(input);
}

/** The user that a request names in one of the usual places. */
function userIn(fields: unknown): unknown {
  if (!isRecord(fields)) return undefined;
  return fields.user_id ?? [fields.filters, fields.AND].flat().map(userIn).find(Boolean);
}

async function answer(request: ApiRequest, ctx: HttpContext): Promise<unknown> {
  const route = routes.find(({ method, pattern }) => method === request.method && pattern.test(request.path));
  const procedure = route && procedures.get(route.name);
  if (!procedure) throw notServed(request.path);
  const input = await readInput(request, route.pattern);
  const token = /^Token +(\S+)$/i.exec(request.header("authorization") ?? "")?.[1] ?? ctx.token;
  const caller = { ...ctx, token };
  // The key's check also reads the dataset that it is told of, which saves a query.
  await authorizeTransport(caller, { dataset: userIn(input) });
  const call = { path: route.name, type: procedure._def.type, signal: undefined, batchIndex: 0 };
  return procedure({ ...call, ctx: caller, getRawInput: async () => input });
}

/** Mem0's hosted API, as far as its Python and JavaScript clients use it for memories. */
export async function serveMem0(request: ApiRequest, ctx: HttpContext): Promise<ApiReply> {
  try {
    return jsonReply(200, await answer(request, ctx));
  } catch (error) {
    const body = reportError(error, ctx.requestId, ctx.services.log);
    return errorReply(body, { detail: body.error, ...body });
  }
}
