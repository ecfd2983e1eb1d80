import { isIPv4 } from "node:net";
import postgres from "postgres";
import { SodaError } from "@/contract/errors";

/** What Prisma, Supabase and node-postgres add for their own clients. Postgres would refuse each as an unknown setting. */
const OTHER_CLIENTS = [
  ...["pgbouncer", "schema", "connection_limit", "pool_timeout", "socket_timeout", "statement_cache_size", "sslaccept"],
  ...["supa", "workaround", "pool_mode", "uselibpqcompat", "gssencmode"],
];

/** In seconds. Sooner than a cloud's gateway drops an idle connection without a word. */
const IDLE_TIMEOUT = "240";

export interface PostgresAddress {
  url: string;
  /** Whether the URL itself says that it leads to a pooler. */
  isPooled: boolean;
}

function refusal(cause: string): SodaError {
  return new SodaError("unavailable", `DATABASE_URL is not valid. ${cause}`);
}

/** With a bare `/`, `?` or `#` in it, part of a password would be read as a host or a database, and shown in an error. */
function isPasswordCutShort(base: string, query: URLSearchParams): boolean {
  const [, authority = "", path = ""] = /^[^/]*\/\/([^/]*)(.*)$/s.exec(base) ?? [];
  const hosts = authority.slice(authority.lastIndexOf("@") + 1).split(",");
  return !hosts.every((host) => /^(\[.*\]|[^:#]*)(:\d*)?$/.test(host)) || [path, ...query.keys()].join().includes("@");
}

function isThisMachine(host: string): boolean {
  return /^(\/|::1$|(.+\.)?localhost$)/i.test(host) || (isIPv4(host) && /^(127\.|0\.0\.0\.0)/.test(host));
}

/**
 * The driver's `sslmode`, in which `require` checks no certificate. Hosts put `require` in the URLs that they hand out,
 * so it is not taken for a wish to skip the check. That takes `no-verify`, or Prisma's or node-postgres's word for it.
 */
function sslModeFor(hosts: string[], query: URLSearchParams): string {
  const asked = query.get("sslmode") || query.get("ssl") || process.env.PGSSLMODE || process.env.PGSSL;
  if (query.get("sslaccept") === "strict") return "verify-full";
  if (asked === "no-verify") return "require";
  if (asked && asked !== "require") return asked;
  // A name with no dot, such as a service in a compose file, never leaves its own network, and seldom has a certificate.
  if (hosts.every((host) => isThisMachine(host) || !/[.:]/.test(host))) {
    if (asked || query.has("sslrootcert") || query.has("sslcert")) return "require";
    return hosts.every(isThisMachine) ? "disable" : "prefer";
  }
  const skipsCheck = query.get("sslaccept") === "accept_invalid_certs" || query.get("uselibpqcompat") === "true";
  return skipsCheck ? "require" : "verify-full";
}

function driverOptions(url: string): postgres.ParsedOptions {
  try {
    return postgres(url).options;
  } catch (error) {
    const isFileError = error instanceof Error && "path" in error;
    throw refusal(isFileError ? `Its certificate ${error.path} cannot be read.` : "Check the options after its `?`.");
  }
}

/** A URL as a host hands it out, made into one that postgres.js takes, and whose TLS is checked unless it says otherwise. */
export function readPostgresUrl(given: string): PostgresAddress {
  const [base = "", ...rest] = given.split("?");
  const query = new URLSearchParams(rest.join("?"));
  if (isPasswordCutShort(base, query)) {
    throw refusal("Check its form, and URL-encode any symbols in its password: / is %2F, ? is %3F and # is %23.");
  }
  if ((query.get("schema") ?? "public") !== "public") {
    throw refusal(
      "Soda keeps its tables in the schema `public`. Remove `schema=`, or give Soda a database of its own.",
    );
  }
  const isPooled = query.get("pgbouncer") === "true";
  const limit = query.get("connection_limit");
  if (limit && !query.has("max")) query.set("max", limit);
  if (!query.has("idle_timeout")) query.set("idle_timeout", IDLE_TIMEOUT);
  query.set("sslmode", sslModeFor(driverOptions(`${base}?${query}`).host, query));
  for (const name of OTHER_CLIENTS) query.delete(name);
  return { url: `${base}?${query}`, isPooled };
}
