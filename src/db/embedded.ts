import { vector } from "@electric-sql/pglite-pgvector";
import { drizzle } from "drizzle-orm/pglite";
import type { Connection } from "./database";
import { PreparingPGlite } from "./preparing-pglite";
import { syncedFolder } from "./synced-folder";

/** In memory without a folder. The caller must be the only process in `folder`: two silently lose each other's rows. */
export async function openEmbedded(folder?: string): Promise<Connection> {
  const client = new PreparingPGlite({ ...(folder && syncedFolder(folder)), extensions: { vector } });
  await client.exec("set time zone 'UTC'");
  return { kind: "embedded", db: drizzle({ client, casing: "snake_case" }), close: () => client.close() };
}
