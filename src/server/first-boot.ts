import type { Database } from "@/db/database";
import { type FirstAccess, type Installation, install } from "@/projects/install";
import type { Config } from "./config";

/** The address at which this machine reaches its own server. */
export function localUrl({ HOST, PORT }: Config): string {
  const host = HOST === "0.0.0.0" || HOST === "::" ? "localhost" : HOST;
  return `http://${host.includes(":") ? `[${host}]` : host}:${PORT}`;
}

export function installFrom(config: Config, db: Database): Promise<Installation> {
  const admin = { username: config.ADMIN_USERNAME, password: config.ADMIN_PASSWORD, isLogShared: config.serverless };
  return install(db, admin, new Date());
}

/** Prints the ways in that a first boot made, and nothing after any other boot. */
export function printFirstAccess(config: Config, firstAccess: FirstAccess | null): void {
  if (!firstAccess) return;
  console.log(`
Soda is set up. Save these now: they are not shown again.

  Dashboard: ${config.AUTH_URL ?? localUrl(config)}
  Username:  ${firstAccess.username}
  Password:  ${firstAccess.generatedPassword ?? "(your ADMIN_PASSWORD)"}
  API key:   ${firstAccess.apiKey}
`);
}
