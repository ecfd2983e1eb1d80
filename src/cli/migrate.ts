import { readConfig } from "@/server/config";
import { installFrom, printFirstAccess } from "@/server/first-boot";
import { openDatabase } from "@/server/open-database";

export async function migrate(): Promise<void> {
  const config = { ...readConfig(process.env), MIGRATE_ON_START: true };
  const connection = await openDatabase(config);
  const { firstAccess } = await installFrom(config, connection.db).finally(connection.close);
  printFirstAccess(config, firstAccess);
  console.log("The database is up to date.");
}
