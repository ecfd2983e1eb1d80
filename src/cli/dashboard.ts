import type { IncomingHttpHeaders, RequestListener } from "node:http";
import type { Config } from "@/server/config";
import { packageRoot } from "@/server/package-root";

async function prepareNext(distDir: string, config: Config): Promise<RequestListener> {
  process.env.SODA_BUILD_DIR = distDir;
  const { default: next } = await import("next");
  const app = next({ dir: packageRoot(), hostname: config.HOST, port: config.PORT });
  await app.prepare();
  return app.getRequestHandler();
}

/** Next.js refuses a form, such as the sign-in, whose origin is not the host that these headers name. */
function forwardedFrom(publicUrl: string): IncomingHttpHeaders {
  const { host, protocol } = new URL(publicUrl);
  return { "x-forwarded-host": host, "x-forwarded-proto": protocol.replace(":", "") };
}

/** Next.js loads with the first page, so a server that only answers the API starts sooner and stays smaller. */
export function servePages(distDir: string, config: Config): RequestListener {
  let pages: Promise<RequestListener> | undefined;
  return async (incoming, outgoing) => {
    if (config.AUTH_URL) Object.assign(incoming.headers, forwardedFrom(config.AUTH_URL));
    pages ??= prepareNext(distDir, config);
    (await pages)(incoming, outgoing);
  };
}
