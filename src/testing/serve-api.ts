import { onTestFinished } from "vitest";
import { type ApiOptions, createApiHandler } from "@/api/handler";
import { serveNode } from "@/api/http/node-bridge";
import type { Services } from "@/memory/core/context";
import { listen } from "@/server/listen";

export const TEST_AUTH_SECRET = "a secret that only tests use, of 32 characters or more";

/** Serves the API over real HTTP from this process, until the test ends. Gives its address. */
export async function serveApi(services: Services, options: Partial<ApiOptions> = {}): Promise<string> {
  const handle = createApiHandler({
    services,
    authSecret: TEST_AUTH_SECRET,
    corsOrigins: [],
    inngest: null,
    ...options,
  });
  const { http, port, drain } = await listen({ HOST: "localhost", PORT: 0 });
  http.on("request", (incoming, outgoing) => serveNode(handle, incoming, outgoing));
  onTestFinished(() => {
    http.closeAllConnections();
    return drain();
  });
  return `http://127.0.0.1:${port}`;
}
