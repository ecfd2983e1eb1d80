import { forward, KEYS, startInngest, startProxy, syncApp } from "../harness/inngest";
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
  const { url, close } = await startInngest(binary);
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
    sync: () => syncApp(toSoda.url),
    async close() {
      for (const proxy of [toInngest, toSoda]) proxy.close();
      await close();
    },
  };
}
