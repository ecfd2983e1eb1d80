import { Readable } from "node:stream";
import type { ApiHandler, ApiReply, ApiRequest } from "./exchange";

export type FetchHandler = (request: Request) => Promise<Response>;

/** What Vercel's Deployment Protection and its routing of Next.js put in a query string. Soda would refuse them. */
const HOST_PARAMETER = /^(x-vercel-|_vercel|nxtP)/;

/** Serves a fetch `Request`, as Next.js's routes must. */
export async function serveFetch(handle: ApiHandler, request: Request): Promise<Response> {
  const url = new URL(request.url);
  for (const name of [...url.searchParams.keys()]) if (HOST_PARAMETER.test(name)) url.searchParams.delete(name);
  const { status, headers, body } = await handle({
    method: request.method,
    path: url.pathname,
    query: url.search.slice(1),
    header: (name) => request.headers.get(name),
    headers: () => request.headers,
    body: () => request.body?.values({ preventCancel: true }) ?? [],
  });
  if (typeof body === "string") return new Response(body || null, { status, headers });
  return new Response(Readable.toWeb(Readable.from(body, { objectMode: false })) as ReadableStream, {
    status,
    headers,
  });
}

/**
 * Hands a request, whose body was read within the limits, to a library's fetch handler. Unless it `streams`, the reply
 * goes out in one write, with its length.
 */
export async function askFetchHandler(
  handler: FetchHandler,
  request: ApiRequest,
  { body, streams = false }: { body: string; streams?: boolean },
): Promise<ApiReply> {
  const origin = `${request.header("x-forwarded-proto") === "https" ? "https" : "http"}://${request.header("host")}`;
  const init = { method: request.method, headers: request.headers(), body: body || undefined };
  const response = await handler(new Request(`${origin}${request.path}?${request.query}`, init));
  const headers = Object.fromEntries(response.headers);
  return { status: response.status, headers, body: streams ? (response.body ?? "") : await response.text() };
}
