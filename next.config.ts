import type { NextConfig } from "next";
import type { BuildSettings } from "./src/cli/build";
import { basePathOf } from "./src/contract/base-path";

// The soda command says what to build. Without it, this is the whole app, as Vercel runs it.
const given: Partial<BuildSettings> = JSON.parse(process.env.SODA_BUILD_SETTINGS ?? "{}");
const { basePath = basePathOf(process.env.AUTH_URL), pagesOnly, standalone } = given;

const SERVER_PACKAGES = [
  // These load files of their own.
  "@electric-sql/pglite",
  "@electric-sql/pglite-pgvector",
  "fs-native-extensions",
  // These are large, and bundling them would take most of a first start.
  "@ai-sdk/google",
  "@ai-sdk/openai-compatible",
  "@modelcontextprotocol/server",
  "@opentelemetry/exporter-trace-otlp-http",
  "@opentelemetry/exporter-trace-otlp-proto",
  "@opentelemetry/resources",
  "@opentelemetry/sdk-trace-base",
  "ai",
  "chrono-node",
  "drizzle-orm",
  "gpt-tokenizer",
  "inngest",
  "prom-client",
  "zod",
];

// A function on Vercel has only the files that the build lists, and the database's root certificate must be one.
const query = new URLSearchParams(process.env.VERCEL && process.env.DATABASE_URL?.split("?")[1]);
const certificates = query.getAll("sslrootcert").filter((path) => !/^(\/|\.\.)/.test(path));

const config: NextConfig = {
  // The soda command keeps a folder per version of the sources, so that a build never changes under a running server.
  distDir: process.env.SODA_BUILD_DIR ?? ".next",
  basePath,
  // Installed as a package, Soda's own sources are in node_modules, with its dependencies beside it.
  transpilePackages: ["soda-memory"],
  turbopack: { root: process.cwd().replace(/[\\/]node_modules[\\/].*/, "") },
  output: standalone ? "standalone" : undefined,
  serverExternalPackages: pagesOnly ? [] : SERVER_PACKAGES,
  // Soda resizes no image, and this keeps the libraries for that out of a tarball.
  images: { unoptimized: true },
  outputFileTracingIncludes: { "/**": ["./drizzle/*.sql", "./drizzle/meta/_journal.json", ...certificates] },
  env: { SODA_VERCEL_BUILD: process.env.VERCEL ?? "", SODA_BASE_PATH: basePath, SODA_PAGES_ONLY: pagesOnly ? "1" : "" },
  // `npm run typecheck` checks types. Next.js would write each build's folder into a config that extends none.
  typescript: { ignoreBuildErrors: true, tsconfigPath: "tsconfig.next.json" },
  experimental: { preloadEntriesOnStart: false, turbopackSourceMaps: false, turbopackFileSystemCacheForBuild: false },
  // Every path of Mem0's ends in a slash, and its Python client follows no redirect.
  skipTrailingSlashRedirect: true,
  poweredByHeader: false,
  // `next dev` would write a file of its own into the checkout.
  agentRules: false,
  // A browser asks for this one when it has not yet seen the page's own.
  rewrites: async () => [{ source: "/favicon.ico", destination: "/icon.svg" }],
  headers: async () => [{ source: "/:path*", headers: [{ key: "x-frame-options", value: "DENY" }] }],
};

export default config;
