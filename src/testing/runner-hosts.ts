import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { json, text } from "node:stream/consumers";
import { InngestTestEngine } from "@inngest/test";
import type { InngestFunction, RetryAfterError } from "inngest";
import { askFetchHandler } from "@/api/http/fetch-bridge";
import { serveNode } from "@/api/http/node-bridge";
import { startInProcessRunner } from "@/pipeline/in-process-runner";
import { createInngestRunner, type InngestRunner } from "@/pipeline/inngest-runner";
import type { Runner, RunnerServices } from "@/pipeline/runner";

/** A runner, with whatever drives it. */
export interface RunnerHost extends Pick<Runner, "wake" | "stop"> {
  /** Lets time pass, where it does not by itself. */
  pass(ms: number): void;
  /** Starts a sweep, where no timer does. */
  sweep(): Promise<void>;
  /** The function of each run that Inngest started. */
  runs: string[];
  /** Everything that Inngest was sent. */
  seen: string[];
}

/** `skip` moves the services' clock ahead of the real one. */
export type StartHost = (services: RunnerServices, skip: (ms: number) => void) => Promise<RunnerHost>;

async function serve(listener: RequestListener): Promise<{ url: string; close(): void }> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

export const inProcessHost: StartHost = async (services, skip) => {
  const { wake, stop } = startInProcessRunner(services, { sweepMs: 100 });
  return { wake, stop, pass: skip, sweep: async () => {}, runs: [], seen: [] };
};

/** Takes events over HTTP and runs their functions in Inngest's test engine. Waits are skipped; nothing is debounced. */
export const testEngineHost: StartHost = async (services, skip) => {
  const runs: string[] = [];
  const seen: string[] = [];
  const skipSeconds = (seconds: string): void => skip(Number.parseInt(seconds, 10) * 1000);
  let working = Promise.resolve();

  async function execute(fn: InngestFunction.Any, event: { name: string; data?: object }): Promise<void> {
    runs.push(fn.id());
    let retries = false;
    const { error, state } = await new InngestTestEngine({
      function: fn,
      events: [event],
      // The engine neither sleeps nor retries, so both move the clock here.
      transformCtx: ({ step, ...ctx }) => {
        const sleep = (id: string, time: string): Promise<unknown> => step.run(id, () => skipSeconds(time));
        const run = (id: string, work: () => Promise<unknown>): Promise<unknown> =>
          step.run(id, () =>
            work().catch((thrown: RetryAfterError) => {
              skipSeconds(thrown.retryAfter);
              retries = true;
              throw thrown;
            }),
          );
        return { ...ctx, step: { ...step, sleep, run } as typeof step };
      },
    }).execute();
    seen.push(JSON.stringify([event, error, await Promise.allSettled(Object.values(state))]));
    if (retries) await execute(fn, event);
  }

  function trigger(matches: (trigger: { event?: unknown; cron?: string }) => boolean, event: { name: string }): void {
    for (const fn of runner.functions.filter(({ opts }) => opts.triggers.some(matches))) {
      working = working.then(() => execute(fn, event));
    }
  }

  const server = await serve(async (request, response) => {
    for (const event of (await json(request)) as { name: string }[]) trigger((on) => on.event === event.name, event);
    response.end(JSON.stringify({ ids: [], status: 200 }));
  });
  const runner = createInngestRunner(services, { eventKey: "test", signingKey: "00", baseUrl: server.url });
  const sweep = async (): Promise<void> => trigger((on) => on.cron !== undefined, { name: "inngest/scheduled.timer" });
  return {
    wake: runner.wake,
    pass: skip,
    sweep,
    runs,
    seen,
    async stop() {
      await runner.stop();
      for (let last: Promise<void> | null = null; last !== working; await last) last = working;
      server.close();
    },
  };
};

/** Serves the functions to a real Inngest server on this machine, in signed mode and in real time. */
export function realServerHost(inngest: { baseUrl: string; eventKey: string; signingKey: string }): StartHost {
  return async (services) => {
    const began = Date.now();
    const runs = new Map<string, string>();
    const host = { runs: [] as string[], seen: [] as string[] };
    async function handle(request: Request): Promise<Response> {
      const body = await request.clone().text();
      const fn = new URL(request.url).searchParams.get("fnId");
      // The server may still hold events from the test before.
      if (fn && JSON.parse(body).event.ts >= began) runs.set(JSON.parse(body).ctx.run_id, fn.replace("soda-", ""));
      host.runs.splice(0, host.runs.length, ...runs.values());
      const response = await runner.handle(request);
      host.seen.push(body, await response.clone().text());
      return response;
    }
    const server = await serve((incoming, outgoing) =>
      serveNode(
        async (request) => askFetchHandler(handle, request, { body: await text(incoming) }),
        incoming,
        outgoing,
      ),
    );
    const runner: InngestRunner = createInngestRunner(services, { ...inngest, serveOrigin: server.url });
    const synced = await fetch(`${server.url}/api/inngest`, { method: "PUT" });
    if (!synced.ok) throw new Error(`Inngest refused the functions: ${await synced.text()}`);
    return {
      ...host,
      wake: runner.wake,
      pass: () => {},
      sweep: async () => runner.noteRequest?.(),
      async stop() {
        await runner.stop();
        server.close();
      },
    };
  };
}
