import { eq } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { Database } from "@/db/database";
import { operators, passwordTries, sessions } from "@/db/schema/operators";
import { hashSecret } from "../secrets";
import { listOperators } from "./operators";
import { generatePassword, hashPassword } from "./passwords";

/** Gives an operator a new, random password, ends their sign-ins and lifts their throttle. */
export async function resetPassword(db: Database, username: string): Promise<string> {
  const password = generatePassword();
  const passwordHash = await hashPassword(password);
  await db.transaction(async (tx) => {
    const [operator] = await tx
      .update(operators)
      .set({ passwordHash })
      .where(eq(operators.username, username))
      .returning({ id: operators.id });
    if (!operator) {
      const known = (await listOperators(tx)).map((other) => JSON.stringify(other.username)).join(", ");
      const cure = known ? `Name one of ${known}.` : "There is none: check DATABASE_URL and DATA_DIR.";
      throw new SodaError("not_found", `No operator is called ${JSON.stringify(username)}. ${cure}`);
    }
    await tx.delete(sessions).where(eq(sessions.operatorId, operator.id));
    await tx.delete(passwordTries).where(eq(passwordTries.usernameHash, hashSecret(username)));
  });
  return password;
}
