import { once } from "node:events";
import { createServer, type Server as HttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { limits } from "@/contract/limits";
import { errorCode } from "@/db/outage";
import { bootError } from "./boot-error";
import type { Config } from "./config";

/** Longer than load balancers keep an idle connection, so that they never send into one that is closing. */
const KEEP_ALIVE_MS = 75_000;
const DRAIN_MS = 10_000;

export interface Listener {
  http: HttpServer;
  port: number;
  /** Takes no new request, and gives those under way some seconds to finish. */
  drain(): Promise<void>;
}

function listenFailure(error: unknown, host: string, port: number): Error {
  const code = errorCode(error);
  if (code === "EADDRINUSE") return bootError(`PORT ${port} is in use. Stop what uses it, or name another PORT.`);
  if (code === "EACCES") return bootError(`PORT ${port} needs privileges. Name a PORT above 1023.`);
  return bootError(`HOST ${host} is not an address of this machine (${code}). Use localhost, or 0.0.0.0 for all.`);
}

async function drain(http: HttpServer): Promise<void> {
  // A connection that is busy now would otherwise stay open, idle, after its reply.
  const sweep = setInterval(() => http.closeIdleConnections(), 20);
  const deadline = setTimeout(() => http.closeAllConnections(), DRAIN_MS);
  await once(http.close(), "close");
  clearInterval(sweep);
  clearTimeout(deadline);
}

export async function listen({ HOST, PORT }: Pick<Config, "HOST" | "PORT">): Promise<Listener> {
  const http = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, maxHeaderSize: limits.headBytes });
  // Some systems resolve localhost to ::1 alone. Every client that is given the name tries 127.0.0.1 too.
  await once(http.listen(PORT, HOST === "localhost" ? "127.0.0.1" : HOST), "listening").catch((error: unknown) => {
    throw listenFailure(error, HOST, PORT);
  });
  return { http, port: (http.address() as AddressInfo).port, drain: () => drain(http) };
}
