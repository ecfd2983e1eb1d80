import { existsSync } from "node:fs";
import { program } from "commander";
import { isSodaError } from "@/contract/errors";

// Each command loads only when it runs, so that none waits for another's libraries.
program
  .name("soda")
  .description("Durable memory for LLM apps. Commands read the environment, then ./.env: see .env.example.");

program
  .command("start")
  .description("serve the API and the dashboard, building and migrating first if need be")
  .option("--no-dashboard", "serve only the API, which needs no build")
  .action(async (options: { dashboard: boolean }) => (await import("./start")).start(options));

program
  .command("build")
  .description("build the dashboard ahead of a start")
  .action(async () => {
    (await import("./build")).holdBuild();
  });

program
  .command("migrate")
  .description("bring the database up to date, and make the first admin and API key if there are none")
  .action(async () => (await import("./migrate")).migrate());

program
  .command("demo")
  .description("show remembering, superseding and asOf, in a database that is thrown away")
  .action(async () => (await import("./demo")).demo());

if (existsSync(".env")) process.loadEnvFile(".env");

try {
  await program.parseAsync();
} catch (error) {
  console.error(isSodaError(error) ? `soda: ${error.message}` : error);
  process.exit(1);
}
