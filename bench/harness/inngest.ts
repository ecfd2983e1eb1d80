import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { watch } from "@/testing/launch-server";
import { endOnExit } from "./exit";
import { freePort, isHealthy } from "./service";

export const KEYS = { INNGEST_EVENT_KEY: "faults", INNGEST_SIGNING_KEY: "5eed" };
const OTHER_PORTS = ["connect-gateway-port", "connect-gateway-grpc-port", "connect-executor-grpc-port"];

type Reply = Readable & Pick<IncomingMessage, "statusCode" | "headers">;
type Relay = (incoming: IncomingMessage, body: Buffer) => Promise<Reply | null>;

export function forward(
  origin: string,
  { url, method, headers }: IncomingMessage,
  body: Buffer,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    request(`${origin}${url}`, { method, headers, agent: false }, resolve).on("error", reject).end(body);
  });
}

/** Where `relay` gives null, the sender is told that its events were taken. */
export async function startProxy(relay: Relay): Promise<{ url: string; close(): void }> {
  async function answer(incoming: IncomingMessage, outgoing: ServerResponse): Promise<unknown> {
    const reply = await relay(incoming, await buffer(incoming));
    if (!reply) return outgoing.end(JSON.stringify({ ids: [], status: 200 }));
    return pipeline(reply, outgoing.writeHead(Number(reply.statusCode), reply.headers));
  }
  const server = createServer((incoming, outgoing) => answer(incoming, outgoing).catch(() => outgoing.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, close: () => server.close().closeAllConnections() };
}

/** A real Inngest server in signed mode, with a folder of its own. */
export async function startInngest(binary: string): Promise<{ url: string; close(): Promise<void> }> {
  const cwd = await mkdtemp(join(tmpdir(), "soda-inngest-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const args = ["start", "--host=127.0.0.1", `--port=${port}`, "--no-ui"];
  for (const flag of OTHER_PORTS) args.push(`--${flag}=${await freePort()}`);
  const child = spawn(binary, args, { cwd, env: { ...KEYS, NODE_ENV: "production", HOME: cwd, DO_NOT_TRACK: "1" } });
  const server = watch(child);
  endOnExit(() => server.kill("SIGKILL"), server.exited);
  while (!(await isHealthy(url))) {
    if (child.exitCode !== null) throw new Error(`Inngest stopped while starting:\n${server.output()}`);
    await sleep(100);
  }

  async function close(): Promise<void> {
    await server.kill("SIGKILL");
    await rm(cwd, { recursive: true });
  }
  return { url, close };
}

/** Registers the functions of the app at `origin`. */
export async function syncApp(origin: string): Promise<void> {
  const synced = await fetch(`${origin}/api/inngest`, { method: "PUT" });
  if (!synced.ok) throw new Error(`Inngest refused the functions: ${await synced.text()}`);
}
