import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { ApiHandler, ApiRequest } from "./exchange";

export function toApiRequest(incoming: IncomingMessage): ApiRequest {
  const [path = "", ...query] = (incoming.url ?? "").split("?");
  return {
    method: incoming.method ?? "GET",
    path,
    query: query.join("?"),
    header: (name) => incoming.headers[name]?.toString() ?? null,
    headers: () => new Headers(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)])),
    body: () => incoming.iterator({ destroyOnReturn: false }),
  };
}

/** Serves a request of Node's own HTTP server. */
export async function serveNode(
  handle: ApiHandler,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const { status, headers, body } = await handle(toApiRequest(incoming));
  // What is left of a refused body is dropped as it comes, or its sender would never get to read the refusal.
  incoming.resume();
  if (typeof body === "string") {
    if (body) headers["content-length"] = String(Buffer.byteLength(body));
    outgoing.writeHead(status, headers).end(body);
    return;
  }
  // A stream fails when the client leaves, or after logging its own error. Either way the connection is closed.
  await pipeline(body, outgoing.writeHead(status, headers)).catch(() => {});
}
