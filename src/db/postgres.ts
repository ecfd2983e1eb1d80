import { drizzle } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import type { Connection } from "./database";

export function openPostgres(url: string): Connection {
  const client = postgres(url, {
    onnotice: () => {},
    // Both in seconds. They bound how long a request waits for its 503 while the database is away.
    connect_timeout: 5,
    backoff: (retries) => Math.min(retries * 0.05, 0.5),
    connection: { application_name: "soda", TimeZone: "UTC" },
  });
  return { kind: "postgres", db: drizzle({ client, casing: "snake_case" }), close: () => client.end({ timeout: 5 }) };
}
