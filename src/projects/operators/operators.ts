import { and, eq, isNull, ne } from "drizzle-orm";
import type { NewOperator, Operator, OperatorPatch } from "@/contract/admin";
import { SodaError } from "@/contract/errors";
import type { Queryable } from "@/db/database";
import { operators, sessions } from "@/db/schema/operators";
import { refuseUnknownProjects } from "../projects";
import { checkPassword } from "./check-password";
import { hashPassword } from "./passwords";
import { type Session, shownOperator } from "./sessions";

export function noSuchOperator(operatorId: string): SodaError {
  return new SodaError("not_found", `No operator ${operatorId}. They may be removed already.`);
}

export async function createOperator(db: Queryable, input: NewOperator, now: Date): Promise<Operator> {
  // The documented call with only a username and a password makes an owner.
  const { password, email, username = email, projects = null, role = email || projects ? "viewer" : "owner" } = input;
  if (!username || !(password || email)) {
    throw new SodaError("invalid", "Give a username and a password, or an email address for single sign-on.");
  }
  await refuseUnknownProjects(db, projects);
  const passwordHash = password ? await hashPassword(password) : null;
  const [operator] = await db
    .insert(operators)
    .values({ username, passwordHash, email, role, projects, createdAt: now })
    .onConflictDoNothing()
    .returning(shownOperator);
  if (operator) return operator;
  const message = `An operator has this username${email ? " or email" : ""} already. Choose another.`;
  throw new SodaError("conflict", message, { issues: [{ path: [input.username ? "username" : "email"], message }] });
}

export function listOperators(db: Queryable): Promise<Operator[]> {
  return db.select(shownOperator).from(operators).orderBy(operators.id);
}

/** Each call counts as a try, so it must not run in a transaction that its refusal would roll back. */
export async function checkCurrentPassword(
  db: Queryable,
  session: Session,
  password: string,
  now: Date,
): Promise<void> {
  if (await checkPassword(db, { username: session.operator.username, password, sessionHash: session.hash }, now))
    return;
  const issues = [{ path: ["currentPassword"], message: "This is not the current password." }];
  throw new SodaError("invalid", "The current password is wrong.", { issues });
}

/** Ends every sign-in of the operator but this one. */
export async function setPassword(db: Queryable, { operator, hash }: Session, passwordHash: string): Promise<void> {
  await db.update(operators).set({ passwordHash }).where(eq(operators.id, operator.id));
  await db.delete(sessions).where(and(eq(sessions.operatorId, operator.id), ne(sessions.hash, hash)));
}

/** Makes a change to operators, unless it leaves nobody to manage them. Of two owners who remove each other, one stays. */
function keepingAnOwner<T>(db: Queryable, change: (tx: Queryable) => Promise<T>): Promise<T> {
  const managesPeople = and(eq(operators.role, "owner"), isNull(operators.projects));
  return db.transaction(async (tx) => {
    await tx.select({ id: operators.id }).from(operators).where(managesPeople).orderBy(operators.id).for("update");
    const result = await change(tx);
    if ((await tx.$count(operators, managesPeople)) > 0) return result;
    throw new SodaError("conflict", "This is the last owner of all projects. Make another operator one first.");
  });
}

/** It holds from their next request, since each reads the role anew. */
export function updateOperator(db: Queryable, { operatorId, email, ...grant }: OperatorPatch): Promise<Operator> {
  return keepingAnOwner(db, async (tx) => {
    await refuseUnknownProjects(tx, grant.projects ?? null);
    const isThem = eq(operators.id, operatorId);
    const [before] = await tx.select().from(operators).where(isThem).for("update");
    if (!before) throw noSuchOperator(operatorId);
    if (email === null && before.passwordHash === null) {
      throw new SodaError("invalid", "This operator has no password, so they need an email address to sign in.");
    }
    if (email && (await tx.$count(operators, and(eq(operators.email, email), ne(operators.id, operatorId)))) > 0) {
      throw new SodaError("conflict", "An operator has this email already. Choose another.");
    }
    const isOtherPerson = email !== undefined && email !== before.email;
    if (isOtherPerson && before.ssoSubject) await tx.delete(sessions).where(eq(sessions.operatorId, operatorId));
    const [operator] = await tx
      .update(operators)
      .set({
        ...grant,
        ...(isOtherPerson && { email, ssoIssuer: null, ssoSubject: null }),
        // An owner is detached from their domain, or removing the domain could remove the last owner.
        domain: grant.role === "owner" || isOtherPerson ? null : before.domain,
      })
      .where(isThem)
      .returning(shownOperator);
    return operator as Operator;
  });
}

/** Removes another operator, and with that their sign-ins. */
export async function removeOperator(db: Queryable, session: Session, operatorId: string): Promise<Operator> {
  if (operatorId.toLowerCase() === session.operator.id) {
    throw new SodaError("conflict", "You cannot remove yourself. Ask another owner.");
  }
  return keepingAnOwner(db, async (tx) => {
    if ((await tx.$count(operators, eq(operators.id, session.operator.id))) === 0) throw noSuchOperator(operatorId);
    const [removed] = await tx.delete(operators).where(eq(operators.id, operatorId)).returning(shownOperator);
    if (!removed) throw noSuchOperator(operatorId);
    return removed;
  });
}
