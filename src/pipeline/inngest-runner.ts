import { Inngest, type InngestFunction } from "inngest";
import { serve } from "inngest/edge";
import { describeError } from "@/db/describe-error";
import type { Wake } from "@/memory/core/context";
import { inngestConfig } from "../../inngest.config";
import { inngestFunctions, requestsFor, type WithServices } from "./inngest-functions";
import { taskOf } from "./jobs";
import type { Runner, RunnerServices } from "./runner";

export interface InngestOptions {
  eventKey: string;
  signingKey: string;
  /** A self-hosted server's address. */
  baseUrl?: string;
  /** This app's address as Inngest reaches it. */
  serveOrigin?: string;
  /** Keeps a serverless host running until an event is sent. */
  keepAlive?(sending: Promise<void>): void;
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

  async function send(wakes: Wake[]): Promise<void> {
    try {
      for (const events of requestsFor(wakes.map(taskOf))) await client.send(events);
    } catch (error) {
      base.log.warn({ error: describeError(error) }, "Inngest took no event. The sweep will find the work.");
    }
  }

  const withServices: WithServices = async (work) => {
    const wakes: Wake[] = [];
    const result = await work({ ...base, wake: (wake) => wakes.push(wake) });
    await send(wakes);
    return result;
  };

  const unsent: Wake[] = [];
  const sending = new Set<Promise<void>>();

  /** The wake-ups of one transaction come in one tick, and share a request. */
  function wake(wake: Wake): void {
    if (unsent.push(wake) > 1) return;
    const sent: Promise<void> = Promise.resolve()
      .then(() => send(unsent.splice(0)))
      .finally(() => sending.delete(sent));
    sending.add(sent);
    keepAlive?.(sent);
  }

  const functions = inngestFunctions(client, withServices);
  return {
    kind: "inngest",
    wake,
    functions,
    // An unsigned sync would register whatever host the request names, unless the address is fixed here.
    handle: serve({ client, functions, serveOrigin, enableUnauthedSync: serveOrigin !== undefined }),
    async stop() {
      await Promise.all(sending);
    },
  };
}
