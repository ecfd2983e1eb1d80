import { refusalIn } from "@/api/errors";
import { createApiHandler } from "@/api/handler";
import type { ApiHandler } from "@/api/http/exchange";
import type { FetchHandler } from "@/api/http/fetch-bridge";
import { type AppRouter, appRouter } from "@/api/router";
import { Caches } from "@/db/caches";
import type { Connection } from "@/db/database";
import { describeError } from "@/db/describe-error";
import type { Services } from "@/memory/core/context";
import { recomputeStaleTimelines } from "@/memory/facts/timeline/recompute-timeline";
import { maskStoredSecrets } from "@/memory/operations/secrets/mask-stored-secrets";
import { createRecallLog } from "@/memory/recall/log/create-recall-log";
import { createModels, type RunningModels } from "@/models/create-models";
import { resumeEmbedding } from "@/pipeline/embedding-step";
import type { Runner } from "@/pipeline/runner";
import type { FirstAccess } from "@/projects/install";
import { dailyCaps } from "@/projects/usage/daily-caps";
import { createUsageRecorder } from "@/projects/usage/usage-recorder";
import { inngestCheck } from "./check-inngest";
import type { Config } from "./config";
import { createLog } from "./create-log";
import { installFrom } from "./first-boot";
import { openDatabase } from "./open-database";
import { packageRoot } from "./package-root";
import { startTelemetry } from "./start-telemetry";

export type Caller = ReturnType<AppRouter["createCaller"]>;

export interface Server {
  services: Services & { models: RunningModels };
  handle: ApiHandler;
  /** The router, as the holder of `token` may call it. */
  caller(token: string | null): Caller;
  authSecret: string;
  config: Config;
  /** Null unless this boot was the first. */
  firstAccess: FirstAccess | null;
  /** Which database and which runner are in use. */
  parts: { database: Connection["kind"]; runner: string };
  /** Waits for events and counters that are still on their way. A serverless host must, before it freezes. */
  finishBackgroundWork(): Promise<void>;
  close(): Promise<void>;
}

/** Next.js logs the whole of an error that a page throws, and a query's error lists its parameters. */
function hideQuery({ error }: { error: unknown }): void {
  if (!refusalIn(error)) throw new Error(describeError(error));
}

/** Inngest if its keys are set, else the in-process runner. Only the one in use is loaded. */
async function startRunner(
  config: Config,
  base: Omit<Services, "wake">,
  keepAlive: (work: Promise<unknown>) => void,
): Promise<{ runner: Runner; inngest: FetchHandler | null }> {
  const { INNGEST_EVENT_KEY: eventKey, INNGEST_SIGNING_KEY: signingKey } = config;
  if (!eventKey || !signingKey) {
    const { startInProcessRunner } = await import("@/pipeline/in-process-runner");
    return { runner: startInProcessRunner(base), inngest: null };
  }
  const { createInngestRunner } = await import("@/pipeline/inngest-runner");
  const urls = { baseUrl: config.INNGEST_BASE_URL, serveOrigin: config.INNGEST_SERVE_ORIGIN };
  const runner = createInngestRunner(base, { eventKey, signingKey, ...urls, keepAlive });
  return { runner, inngest: (request) => runner.handle(request) };
}

async function wire(config: Config, connection: Connection): Promise<Server> {
  const isEmbedded = connection.kind === "embedded";
  const caches = new Caches();
  const log = createLog(config.LOG_LEVEL);
  const telemetry = await startTelemetry(config, log);
  const core = {
    db: connection.db,
    caches,
    isEmbedded,
    isDiskFull: connection.isDiskFull,
    confine: connection.confine,
    log,
    telemetry,
    now: () => new Date(),
    webhookNetworks: config.WEBHOOK_ALLOWED_NETWORKS,
  };
  // Before anything can serve, embed or send what an earlier release stored.
  await maskStoredSecrets(core);
  const usage = createUsageRecorder(core);
  let services: Server["services"] | undefined;
  const models = await createModels({
    ...core,
    env: config,
    root: packageRoot(),
    serverless: config.serverless,
    recordUsage(call) {
      usage.record(call);
      telemetry?.metrics?.modelCall(call);
    },
    admit: dailyCaps(core, usage),
    onReady: () => services && resumeEmbedding(services),
  });
  let eventsSent: Promise<unknown> = Promise.resolve();
  const { runner, inngest } = await startRunner(config, { ...core, models }, (sending) => {
    eventsSent = Promise.allSettled([eventsSent, sending]).then(() => {});
  });
  const recallLog = createRecallLog(core);
  const hostChecks = [inngestCheck(config)];
  const { wake, isEmbedding } = runner;
  const wired = {
    ...core,
    models,
    recallLog,
    flushUsage: usage.flush,
    recallCacheMb: config.RECALL_CACHE_MB,
    wake,
    isEmbedding,
    hostChecks,
  };
  services = wired;
  // Installing comes last. It makes a password and a key that are shown only once, which a later failure would lose.
  const installed = recomputeStaleTimelines(wired).then(() => installFrom(config, core.db));
  const { authSecret: keptSecret, firstAccess } = await installed.catch(async (error: unknown) => {
    await stopWork();
    throw error;
  });
  const authSecret = config.AUTH_SECRET ?? keptSecret;

  async function stopWork(): Promise<void> {
    await runner.stop();
    models.close();
  }

  async function finishBackgroundWork(): Promise<void> {
    await Promise.all([eventsSent, usage.flush(), recallLog.flush(), telemetry?.tracing?.flush()]);
  }

  return {
    services: wired,
    handle: createApiHandler({
      services: wired,
      authSecret,
      corsOrigins: config.CORS_ORIGIN,
      inngest,
      metricsToken: config.METRICS_TOKEN,
      onServed: runner.noteRequest,
    }),
    caller: (token) => appRouter.createCaller({ services: wired, token }, { onError: hideQuery }),
    authSecret,
    config,
    firstAccess,
    parts: { database: connection.kind, runner: runner.kind },
    finishBackgroundWork,
    async close() {
      await stopWork();
      await finishBackgroundWork();
      await telemetry?.tracing?.close();
      caches.clear();
      await connection.close();
    },
  };
}

/** Opens the database and starts all that runs on it. */
export async function boot(config: Config): Promise<Server> {
  const connection = await openDatabase(config);
  return wire(config, connection).catch(async (error: unknown) => {
    await connection.close();
    throw error;
  });
}
