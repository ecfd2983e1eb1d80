import { Agent, createServer, type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";

/** Every system is timed through this one thin client, over a connection that stays open. */
const agent = new Agent({ keepAlive: true });

export interface Sent {
  method: "GET" | "POST" | "DELETE";
  body?: unknown;
  bearer?: string;
}

export async function send(url: string, { method, body, bearer }: Sent): Promise<{ status: number; reply: string }> {
  const headers = {
    "content-type": "application/json",
    ...(bearer && { authorization: `Bearer ${bearer}` }),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method, agent, headers }, resolve).on("error", reject).end(JSON.stringify(body));
  });
  return { status: Number(response.statusCode), reply: await text(response) };
}

export async function postJson<Reply>(url: string, body: unknown, bearer?: string): Promise<Reply> {
  const { status, reply } = await send(url, { method: "POST", body, bearer });
  if (status >= 300) throw new Error(`${url} answered ${status}: ${reply.slice(0, 500)}`);
  return JSON.parse(reply);
}

/** Serves JSON handlers by path, on loopback, at the PORT that `startService` chose. */
export function serveJson(routes: Record<string, (body: never) => unknown>): void {
  const server = createServer(async (incoming, response) => {
    response.setHeader("content-type", "application/json");
    const handle = routes[String(incoming.url)];
    if (!handle) {
      response.writeHead(incoming.url === "/health" ? 200 : 404).end("{}");
      return;
    }
    try {
      const body = JSON.parse(await text(incoming));
      response.end(JSON.stringify((await handle(body as never)) ?? {}));
    } catch (error) {
      response.writeHead(500).end(JSON.stringify({ error: String(error) }));
    }
  });
  server.keepAliveTimeout = 0;
  server.listen(Number(process.env.PORT), "127.0.0.1");
}
