import { Inngest, type InngestFunction } from "inngest";
import { serve } from "inngest/edge";
import { withBasePath } from "@/contract/base-path";
import { chunksOf } from "@/contract/chunks";
import { MINUTE_MS } from "@/contract/time";
import { describeError } from "@/db/describe-error";
import type { Wake } from "@/memory/core/context";
import { inngestConfig } from "../../inngest.config";
import { eventOf, inngestFunctions, type WithServices } from "./inngest-functions";
import { sweep, taskOf } from "./jobs";
import type { Runner, RunnerServices } from "./runner";

/** Inngest's free plan takes 256 kB in a request, and an event of Soda's is under 300 bytes. */
const EVENTS_PER_REQUEST = 500;

export interface InngestOptions {
  eventKey: string;
  signingKey: string;
  /** A self-hosted server's address. */
  baseUrl?: string;
  /** This app's address as Inngest reaches it. */
  serveOrigin?: string;
  /** Keeps a serverless host running until an event is sent. */
  keepAlive?(sending: Promise<unknown>): void;
}

export interface InngestRunner extends Runner {
  /** Serves GET, POST and PUT on the route that Inngest calls. */
  handle(request: Request): Promise<Response>;
  functions: InngestFunction.Any[];
}

export function createInngestRunner(base: RunnerServices, options: InngestOptions): InngestRunner {
  const { eventKey, signingKey, baseUrl, serveOrigin, keepAlive } = options;
  const client = new Inngest({
    id: inngestConfig.appId,
    eventKey,
    signingKey,
    baseUrl,
    logger: base.log,
    // Dev mode runs unsigned requests, so no environment variable may turn it on.
    isDev: false,
    // One step a request, which keeps each within a serverless host's time limit.
    checkpointing: false,
    aiMetadata: false,
  });

  async function send(events: ReturnType<typeof eventOf>[]): Promise<void> {
    try {
      for (const some of chunksOf(events, EVENTS_PER_REQUEST)) await client.send(some);
    } catch (error) {
      base.log.warn({ error: describeError(error) }, "Inngest took no event. The sweep will find the work.");
    }
  }

  const withServices: WithServices = async (work) => {
    const wakes: Wake[] = [];
    const result = await work({ ...base, wake: (wake) => wakes.push(wake) });
    await send(wakes.map(taskOf).map(eventOf));
    return result;
  };

  const sending = new Set<Promise<unknown>>();

  function inBackground(work: Promise<unknown>): void {
    const done = work.finally(() => sending.delete(done));
    sending.add(done);
    keepAlive?.(done);
  }

  const unsent: Wake[] = [];

  /** The wake-ups of one transaction come in one tick, and share a request. */
  function wake(wake: Wake): void {
    if (unsent.push(wake) > 1) return;
    inBackground(Promise.resolve().then(() => send(unsent.splice(0).map(taskOf).map(eventOf))));
  }

  /** Inngest drops an event whose id it has seen, so instances that sweep in the same minute start one run. */
  async function sweepAndWake(): Promise<number> {
    const due = await withServices(sweep);
    const minute = Math.floor(base.now().getTime() / MINUTE_MS);
    await send(due.map((task) => ({ ...eventOf(task), id: `${task.job}-${task.id}-${minute}` })));
    return due.length;
  }

  let sweptAt = 0;

  function noteRequest(): void {
    const at = base.now().getTime();
    if (Math.abs(at - sweptAt) < inngestConfig.sweepWhileServingMs) return;
    sweptAt = at;
    inBackground(sweepAndWake());
  }

  const functions = inngestFunctions(client, withServices, sweepAndWake);
  return {
    kind: "inngest",
    wake,
    noteRequest,
    functions,
    // An unsigned sync would register whatever host the request names, unless the address is fixed here.
    handle: serve({
      client,
      functions,
      serveOrigin,
      servePath: withBasePath("/api/inngest"),
      enableUnauthedSync: serveOrigin !== undefined,
    }),
    async stop() {
      await Promise.all(sending);
    },
  };
}
