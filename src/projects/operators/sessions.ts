import { and, eq, gt, lte } from "drizzle-orm";
import type { Credentials, Operator, SignedIn } from "@/contract/admin";
import { SodaError } from "@/contract/errors";
import { DAY_MS } from "@/contract/time";
import type { Database, Queryable } from "@/db/database";
import { operators, sessions } from "@/db/schema/operators";
import { hashSecret, newSecret } from "../secrets";
import { checkPassword } from "./check-password";
import { newDevice } from "./devices";

export const SESSION_MS = 7 * DAY_MS;
const TOKEN_PREFIX = "ms_session_";

export interface Session {
  hash: string;
  operator: Operator;
}

export function isSessionToken(token: string): boolean {
  return token.startsWith(TOKEN_PREFIX);
}

export async function signIn(db: Database, credentials: Credentials, now: Date): Promise<SignedIn> {
  const refusal = new SodaError("unauthorized", "The username or the password is wrong.");
  const operator = await checkPassword(db, credentials, now);
  if (!operator) throw refusal;
  const token = TOKEN_PREFIX + newSecret();
  const expiresAt = new Date(now.getTime() + SESSION_MS);
  await db.delete(sessions).where(lte(sessions.expiresAt, now));
  await db.transaction(async (tx) => {
    // Checking a password is slow. A change of it meanwhile must end this sign-in too.
    const unchanged = and(eq(operators.id, operator.id), eq(operators.passwordHash, operator.passwordHash));
    const [held] = await tx.select({ id: operators.id }).from(operators).where(unchanged).for("share");
    if (!held) throw refusal;
    await tx.insert(sessions).values({ hash: hashSecret(token), operatorId: operator.id, expiresAt });
  });
  return {
    token,
    user: { id: operator.id, username: operator.username },
    expiresAt: expiresAt.toISOString(),
    device: newDevice(operator.passwordHash),
  };
}

export async function checkSession(db: Queryable, token: string, now: Date): Promise<Session> {
  const [session] = await db
    .select({ hash: sessions.hash, operator: { id: operators.id, username: operators.username } })
    .from(sessions)
    .innerJoin(operators, eq(operators.id, sessions.operatorId))
    .where(and(eq(sessions.hash, hashSecret(token)), gt(sessions.expiresAt, now)));
  if (!session) throw new SodaError("unauthorized", "This sign-in has ended. Sign in again.");
  return session;
}

export async function signOut(db: Queryable, session: Session): Promise<void> {
  await db.delete(sessions).where(eq(sessions.hash, session.hash));
}
