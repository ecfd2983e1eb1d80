import { resetPassword } from "@/projects/operators/reset-password";
import { readConfig } from "@/server/config";
import { openDatabase } from "@/server/open-database";

/** It goes to the database itself, since whoever needs it cannot sign in. */
export async function printNewPassword(named: string | undefined): Promise<void> {
  const config = readConfig(process.env);
  const username = named ?? config.ADMIN_USERNAME;
  const connection = await openDatabase(config);
  const password = await resetPassword(connection.db, username).finally(connection.close);
  console.log(`Every sign-in of this operator has ended.\n\n  Username:  ${username}\n  Password:  ${password}\n`);
}
