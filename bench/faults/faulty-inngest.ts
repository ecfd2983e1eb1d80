import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { watch } from "@/testing/launch-server";
import { endOnExit } from "../harness/exit";
import { freePort, isHealthy } from "../harness/service";
import type { SodaEnv } from "../soda/start";
import { createTraps, type Traps } from "./traps";

export type EventFault = "events lost" | "events doubled";

export interface FaultyInngest {
  env: SodaEnv;
  events: Traps<EventFault>;
  /** Registers the app's functions. */
  sync(): Promise<void>;
  close(): Promise<void>;
}

const KEYS = { INNGEST_EVENT_KEY: "faults", INNGEST_SIGNING_KEY: "5eed" };
const OTHER_PORTS = ["connect-gateway-port", "connect-gateway-grpc-port", "connect-executor-grpc-port"];

type Relay = (incoming: IncomingMessage, body: Buffer) => Promise<IncomingMessage | null>;

function forward(origin: string, { url, method, headers }: IncomingMessage, body: Buffer): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    request(`${origin}${url}`, { method, headers, agent: false }, resolve).on("error", reject).end(body);
  });
}

/** Where `relay` gives null, the sender is told that its events were taken. */
async function startProxy(relay: Relay): Promise<{ url: string; close(): void }> {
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

/** Inngest drops an event whose id it has seen, which would hide the copy from Soda. */
function withNewIds(body: Buffer): Buffer {
  return Buffer.from(JSON.stringify(JSON.parse(String(body)).map((event: object) => ({ ...event, id: undefined }))));
}

/** A real Inngest server in signed mode. Its calls reach the instances in turn, and events reach it through traps. */
export async function startFaultyInngest(
  binary: string,
  instanceUrls: string[],
  onStrike: (fault: EventFault) => void,
): Promise<FaultyInngest> {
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

  const events = createTraps(onStrike);
  const toInngest = await startProxy(async (incoming, body) => {
    const fault = incoming.url?.startsWith("/e/") ? events.spring() : undefined;
    if (fault === "events lost") return null;
    if (fault) await fetch(`${url}${incoming.url}`, { method: "POST", body: String(withNewIds(body)) });
    return forward(url, incoming, body);
  });
  let calls = 0;
  const toSoda = await startProxy((incoming, body) => {
    const [first = "", second = ""] = calls++ % 2 ? instanceUrls : instanceUrls.toReversed();
    return forward(first, incoming, body).catch(() => forward(second, incoming, body));
  });
  return {
    env: { ...KEYS, INNGEST_BASE_URL: toInngest.url, INNGEST_SERVE_ORIGIN: toSoda.url },
    events,
    async sync() {
      const synced = await fetch(`${toSoda.url}/api/inngest`, { method: "PUT" });
      if (!synced.ok) throw new Error(`Inngest refused the functions: ${await synced.text()}`);
    },
    async close() {
      for (const proxy of [toInngest, toSoda]) proxy.close();
      await server.kill("SIGKILL");
      await rm(cwd, { recursive: true });
    },
  };
}
