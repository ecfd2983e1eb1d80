import type { FetchHandler } from "@/api/http/fetch-bridge";
import type { Services } from "@/memory/core/context";
import type { Runner } from "@/pipeline/runner";
import type { Config } from "./config";

/** Inngest if its keys are set, else the in-process runner. Only the one in use is loaded. */
export async function startRunner(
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
