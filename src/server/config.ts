import { z } from "zod";
import { newPassword } from "@/contract/admin";
import { name } from "@/contract/fields";
import { modelVariables } from "@/models/variables";
import { networkList } from "@/webhooks/address-guard";
import { bootError } from "./boot-error";

const PORT = "Use a port from 1 to 65535, such as 3004, or 0 for any that is free.";
const ORIGINS = "Use origins such as https://app.example.com, with no path, separated by commas.";
const MEGABYTES = "Use a whole number of megabytes from 1 to 100000, such as 100.";
const NETWORKS = "Use loopback, private, addresses or ranges such as 10.1.0.0/16, separated by commas.";
const SERVERLESS_SIGNS = ["VERCEL", "NETLIFY", "AWS_LAMBDA_FUNCTION_NAME"];

const webUrl = z.url({ protocol: /^https?$/, error: "Use a URL that starts with http:// or https://." });

function isOrigin(text: string): boolean {
  return text === "*" || (URL.canParse(text) && new URL(text).origin === text);
}

function isEncryptedOrLocal(url: string): boolean {
  return /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/.test(url);
}

function splitOrigins(list: string): string[] {
  const origins = list.split(",").map((origin) => origin.trim().replace(/\/$/, ""));
  return origins.filter((origin) => origin !== "");
}

function areNetworks(networks: string[]): boolean {
  try {
    return Boolean(networkList(networks));
  } catch {
    return false;
  }
}

export const variables = z.object({
  HOST: z
    .string()
    .regex(/^[\w.:-]+$/, "Use a name or an address of this machine, such as localhost or 0.0.0.0.")
    .default("localhost"),
  PORT: z.string().regex(/^\d+$/, PORT).transform(Number).pipe(z.number().max(65535, PORT)).default(3004),
  CORS_ORIGIN: z
    .string()
    .transform(splitOrigins)
    .refine((origins) => origins.every(isOrigin), ORIGINS)
    .default(["http://localhost:3000"]),
  DATABASE_URL: z
    .string()
    .regex(
      /^postgres(ql)?:\/\//,
      "Use postgres://user:password@host:5432/name (with Prisma, its direct address), or unset it for the embedded database.",
    )
    .optional(),
  DATA_DIR: z.string().default(".data"),
  MIGRATE_ON_START: z.stringbool({ error: "Use true or false." }).default(true),
  RECALL_CACHE_MB: z.coerce.number(MEGABYTES).int(MEGABYTES).min(1, MEGABYTES).max(100_000, MEGABYTES).optional(),
  ADMIN_USERNAME: name.default("admin"),
  ADMIN_PASSWORD: newPassword.optional(),
  AUTH_SECRET: z.string().min(32, "Use at least 32 characters, or unset it to have one generated.").optional(),
  AUTH_URL: webUrl.optional(),
  OIDC_ISSUER: webUrl
    .refine(isEncryptedOrLocal, "Use an https:// address, unless the provider is on this machine.")
    .optional(),
  OIDC_CLIENT_ID: z.string().optional(),
  OIDC_CLIENT_SECRET: z.string().optional(),
  OIDC_NAME: name.default("single sign-on"),
  OIDC_TRUST_EMAILS: z.stringbool({ error: "Use true or false." }).default(false),
  LOG_LEVEL: z
    .enum(["debug", "info", "warn", "error", "silent"], "Use debug, info, warn, error or silent.")
    .default("info"),
  WEBHOOK_ALLOWED_NETWORKS: z
    .string()
    .transform((list) => list.match(/[^\s,]+/g)?.slice() ?? [])
    .refine(areNetworks, NETWORKS)
    .optional(),
  METRICS_TOKEN: z
    .string()
    .regex(/^[!-~]+$/, "Use letters, digits and punctuation, with no space.")
    .optional(),
  OTEL_EXPORTER_OTLP_ENDPOINT: z.string().optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: z.string().optional(),
  OTEL_EXPORTER_OTLP_PROTOCOL: z.string().optional(),
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: z.string().optional(),
  OTEL_TRACES_EXPORTER: z.string().optional(),
  OTEL_SDK_DISABLED: z.string().optional(),
  INNGEST_EVENT_KEY: z.string().optional(),
  INNGEST_SIGNING_KEY: z.string().optional(),
  INNGEST_BASE_URL: webUrl.optional(),
  INNGEST_SERVE_ORIGIN: webUrl.optional(),
  ...modelVariables,
});

export interface Config extends z.output<typeof variables> {
  /** The host has no lasting disk, and runs nothing between requests. */
  serverless: boolean;
  /** A preview on Vercel that was not told to migrate. By default it gets production's variables, and so its database. */
  mayShareDatabase: boolean;
}

function missingVariables(config: Config): string[] {
  const inngestKeys = ["INNGEST_EVENT_KEY", "INNGEST_SIGNING_KEY"] as const;
  const missingKeys = inngestKeys.filter((key) => !config[key]);
  if (!config.serverless) {
    return missingKeys.length === 1 ? [`${missingKeys[0]} is not set. Set both of Inngest's keys, or neither.`] : [];
  }
  const problems = missingKeys.map((key) => `${key} is not set. A serverless host needs Inngest to run the pipeline.`);
  if (config.DATABASE_URL) return problems;
  return ["DATABASE_URL is not set. A serverless host has no lasting disk, so it needs Postgres.", ...problems];
}

function missingForSignOn(config: Config): string[] {
  const provider = ["OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET"] as const;
  if (!provider.some((key) => config[key])) return [];
  const needed = [...provider, "AUTH_URL"] as const;
  return needed.flatMap((key) => (config[key] ? [] : `${key} is not set. Single sign-on needs ${needed.join(", ")}.`));
}

/** An empty variable counts as unset. No error repeats a value, which may be a secret. */
export function readConfig(env: Record<string, string | undefined>): Config {
  const parsed = variables.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value !== "")));
  if (!parsed.success) {
    throw bootError(
      parsed.error.issues.map(({ path, message }) => `${String(path[0])} is not valid. ${message}`).join("\n"),
    );
  }
  const isToldToMigrate = Boolean(env.MIGRATE_ON_START) && parsed.data.MIGRATE_ON_START;
  const config = {
    ...parsed.data,
    serverless: SERVERLESS_SIGNS.some((sign) => env[sign]),
    mayShareDatabase: env.VERCEL_ENV === "preview" && !isToldToMigrate,
  };
  const missing = [...missingVariables(config), ...missingForSignOn(config)];
  if (missing.length > 0) throw bootError(missing.join("\n"));
  return config;
}
