import { PGlite } from "@electric-sql/pglite";
import { vector } from "@electric-sql/pglite-pgvector";
import { drizzle } from "drizzle-orm/pglite";
import { migrate } from "drizzle-orm/pglite/migrator";
import type { Connection } from "./database";

export async function openEmbedded(folder: string): Promise<Connection> {
  const client = await PGlite.create(folder, { extensions: { vector } });
  await client.exec("set time zone 'UTC'");
  const db = drizzle({ client, casing: "snake_case" });
  return {
    kind: "embedded",
    db,
    migrate: (migrations) => migrate(db, { migrationsFolder: migrations }),
    close: () => client.close(),
  };
}
