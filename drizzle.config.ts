import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "postgresql",
  schema: "./src/db/schema",
  out: "./drizzle",
  migrations: { schema: "soda_migrations", table: "journal" },
  casing: "snake_case",
});
