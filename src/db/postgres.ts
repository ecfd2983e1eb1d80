import { drizzle } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import postgres from "postgres";
import type { Connection } from "./database";

export function openPostgres(url: string): Connection {
  const client = postgres(url, { onnotice: () => {}, connection: { application_name: "soda", TimeZone: "UTC" } });
  const db = drizzle({ client, casing: "snake_case" });
  return {
    kind: "postgres",
    db,
    migrate: (folder) => migrate(db, { migrationsFolder: folder }),
    close: () => client.end({ timeout: 5 }),
  };
}
