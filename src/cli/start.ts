import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { isApiPath } from "@/api/handler";
import { serveNode } from "@/api/http/node-bridge";
import { basePathOf } from "@/contract/base-path";
import { createAdmission } from "@/server/admission";
import type { Server } from "@/server/boot";
import { type Config, readConfig } from "@/server/config";
import { localUrl } from "@/server/first-boot";
import { getServer } from "@/server/get-server";
import { listen } from "@/server/listen";
import { findBuild, servePages } from "./dashboard";

/** On a machine with memory to spare, V8 lets garbage grow to three times what is live before it collects. */
const HEAP_GROWTH = "--heap-growing-percent=40";
/** Each thread that optimises the embedded database's WebAssembly keeps the memory that it used for that. */
const ONE_COMPILER_THREAD = "--wasm-num-compilation-tasks=1";

function describeParts({ parts, services }: Server, config: Config): string {
  const { language, embedder } = services.models.status();
  return [
    `  Database:   ${parts.database === "embedded" ? `embedded, in ${resolve(config.DATA_DIR)}` : "Postgres"}`,
    `  Model:      ${language?.name ?? "none, so recall serves quotes and added facts. Set MODEL to extract facts."}`,
    `  Embeddings: ${embedder?.name ?? "none, so recall searches by keyword"}`,
    `  Pipeline:   ${parts.runner}`,
  ].join("\n");
}

/** The listeners stay: under npm a Ctrl-C arrives twice, and the repeat must not cut the shutdown short. */
function stopSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
}

/** A proxy may pass the base path on, or strip it. */
function withoutBasePath(url: string, basePath: string): string {
  const rest = url.slice(basePath.length);
  return url.startsWith(basePath) && /^([/?]|$)/.test(rest) ? rest : url;
}

/** Next.js would redirect `/soda/` to `/soda`, which a proxy that strips the path turns into the same request again. */
function pageUrl(url: string, basePath: string): string {
  return basePath ? basePath + url.replace(/^\/(?=\?|$)/, "") : url;
}

/** One process and one port. API requests skip Next.js, whose routing costs several times what the API's own does. */
export async function start(options: { dashboard: boolean }): Promise<void> {
  for (const flag of [HEAP_GROWTH, ONE_COMPILER_THREAD]) setFlagsFromString(flag);
  const asked = readConfig(process.env);
  const basePath = basePathOf(asked.AUTH_URL);
  process.env.SODA_BASE_PATH = basePath;
  const build = options.dashboard ? await findBuild(asked.AUTH_URL) : null;
  // The port comes first: a first boot must not print an address that it then cannot serve.
  const listener = await listen(asked);
  const config = { ...asked, PORT: listener.port };
  const booting = getServer(config);
  const pages = build && servePages(build, config, booting);

  const admit = createAdmission();
  listener.http.on("request", async (incoming, outgoing) => {
    const { handle } = await booting;
    const url = withoutBasePath(incoming.url ?? "", basePath);
    if (pages && !isApiPath(url)) pages(Object.assign(incoming, { url: pageUrl(url, basePath) }), outgoing);
    else await admit(() => serveNode(handle, Object.assign(incoming, { url }), outgoing));
  });

  const server = await booting;
  const stopped = stopSignal();
  console.log(`Soda is ready at ${localUrl(config)}\n${describeParts(server, config)}`);

  await stopped;
  await listener.drain();
  await server.close();
  process.exit(0);
}
