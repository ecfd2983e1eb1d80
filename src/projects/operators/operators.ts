import { and, eq, inArray, ne } from "drizzle-orm";
import type { Credentials, Operator } from "@/contract/admin";
import { SodaError } from "@/contract/errors";
import type { Database, Queryable } from "@/db/database";
import { operators, sessions } from "@/db/schema/operators";
import { checkPassword } from "./check-password";
import { hashPassword } from "./passwords";
import type { Session } from "./sessions";

const shown = { id: operators.id, username: operators.username };

export async function createOperator(db: Queryable, { username, password }: Credentials, now: Date): Promise<Operator> {
  const [operator] = await db
    .insert(operators)
    .values({ username, passwordHash: await hashPassword(password), createdAt: now })
    .onConflictDoNothing()
    .returning(shown);
  if (!operator) throw new SodaError("conflict", "An operator has this username already. Choose another.");
  return operator;
}

export function listOperators(db: Queryable): Promise<Operator[]> {
  return db.select(shown).from(operators).orderBy(operators.id);
}

/** Ends every sign-in of the operator but this one. */
export async function changePassword(
  db: Database,
  change: { session: Session; currentPassword: string; newPassword: string },
  now: Date,
): Promise<void> {
  const { operator, hash } = change.session;
  if (
    !(await checkPassword(
      db,
      { username: operator.username, password: change.currentPassword, sessionHash: hash },
      now,
    ))
  ) {
    const issues = [{ path: ["currentPassword"], message: "This is not the current password." }];
    throw new SodaError("invalid", "The current password is wrong.", { issues });
  }
  const passwordHash = await hashPassword(change.newPassword);
  await db.transaction(async (tx) => {
    await tx.update(operators).set({ passwordHash }).where(eq(operators.id, operator.id));
    await tx.delete(sessions).where(and(eq(sessions.operatorId, operator.id), ne(sessions.hash, hash)));
  });
}

/** Removes another operator, and with that their sign-ins. Of two who remove each other at once, one stays. */
export async function removeOperator(db: Database, session: Session, operatorId: string): Promise<void> {
  if (operatorId.toLowerCase() === session.operator.id) {
    throw new SodaError("conflict", "You cannot remove yourself. Ask another operator.");
  }
  await db.transaction(async (tx) => {
    const both = await tx
      .select({ id: operators.id })
      .from(operators)
      .where(inArray(operators.id, [operatorId, session.operator.id]))
      .orderBy(operators.id)
      .for("update");
    if (both.length < 2) throw new SodaError("not_found", `No operator ${operatorId}. They may be removed already.`);
    await tx.delete(operators).where(eq(operators.id, operatorId));
  });
}
