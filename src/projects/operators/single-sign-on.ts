import { and, eq } from "drizzle-orm";
import { type AllowedDomain, emailAddress, type Operator } from "@/contract/admin";
import { SodaError } from "@/contract/errors";
import { MINUTE_MS } from "@/contract/time";
import type { Database, Queryable, Transaction } from "@/db/database";
import { allowedDomains, operators } from "@/db/schema/operators";
import { addEntries, operatorActor } from "../audit/audit-log";
import { refuseUnknownProjects } from "../projects";
import { shownOperator, startSession } from "./sessions";

/** Soda does not hear when the provider closes an account, so these sign-ins are shorter than a password's. */
const SINGLE_SIGN_ON_MS = 12 * 60 * MINUTE_MS;
const OPERATION = "singleSignOn";
const GOOGLE = "https://accounts.google.com";

/** Who the identity provider says has signed in. */
export interface Identity {
  issuer: string;
  subject: string;
  /** Null unless the provider has verified it. */
  email: string | null;
  /** The domain whose member they are. */
  domain: string | null;
}

/**
 * Reads the claims of the user-info reply and of the ID token. Providers differ in which of the two says that an
 * address is verified, and in how: Amazon Cognito sends a string, and Microsoft Entra ID sends `xms_edov`.
 */
export function identityIn(
  { issuer, trustsEmails }: { issuer: string; trustsEmails: boolean },
  sources: Record<string, unknown>[],
): Identity {
  const verdicts = sources.map((claims) => String(claims.email_verified ?? claims.xms_edov ?? "unsaid"));
  const isTrusted = trustsEmails && !verdicts.includes("false");
  const vouched = sources.find((claims, at) => claims.email && (isTrusted || verdicts[at] === "true"));
  const email = emailAddress.safeParse(vouched?.email).data ?? null;
  // Anyone who once had a company's address can keep a personal Google account under it. `hd` marks the company's own.
  const isMember = issuer !== GOOGLE || sources.some((claims) => claims.hd);
  return { issuer, subject: String(sources[0]?.sub), email, domain: (isMember && email?.split("@")[1]) || null };
}

async function admit(
  tx: Transaction,
  { issuer, subject, email, domain }: Identity,
  now: Date,
): Promise<Operator | null> {
  const account = { ssoIssuer: issuer, ssoSubject: subject };
  const isThem = and(eq(operators.ssoIssuer, issuer), eq(operators.ssoSubject, subject));
  const [known] = await tx.select(shownOperator).from(operators).where(isThem).for("share");
  if (known) return known.domain === null || known.domain === domain ? known : null;
  if (!email) return null;

  const [added] = await tx.select().from(operators).where(eq(operators.email, email)).for("update");
  if (added) {
    // Another account at this provider has used the address. One at an earlier provider gives way.
    if (added.ssoIssuer === issuer && added.ssoSubject !== subject) return null;
    const [bound] = await tx.update(operators).set(account).where(eq(operators.id, added.id)).returning(shownOperator);
    return bound ?? null;
  }

  const [allowed] = domain
    ? await tx.select().from(allowedDomains).where(eq(allowedDomains.domain, domain)).for("share")
    : [];
  if (!allowed) return null;
  const [joined] = await tx
    .insert(operators)
    .values({ ...allowed, ...account, username: email, email, createdAt: now })
    .onConflictDoNothing()
    .returning(shownOperator);
  if (!joined) return null;
  const details = { operatorId: joined.id, domain, role: joined.role, projects: joined.projects };
  await addEntries(tx, [{ at: now, actor: operatorActor(joined), action: "change", operation: OPERATION, details }]);
  return joined;
}

/** The token of a new sign-in, or null if no owner has added this person or allowed their domain. */
export function signInWith(db: Database, identity: Identity, now: Date): Promise<string | null> {
  return db.transaction(async (tx) => {
    const operator = await admit(tx, identity, now);
    return (
      operator && (await startSession(tx, operator, { now, operation: OPERATION, lastsMs: SINGLE_SIGN_ON_MS })).token
    );
  });
}

export function listDomains(db: Queryable): Promise<AllowedDomain[]> {
  const { domain, role, projects } = allowedDomains;
  return db.select({ domain, role, projects }).from(allowedDomains).orderBy(domain);
}

export async function allowDomain(db: Queryable, allowed: AllowedDomain, now: Date): Promise<AllowedDomain> {
  await refuseUnknownProjects(db, allowed.projects);
  const added = await db
    .insert(allowedDomains)
    .values({ ...allowed, createdAt: now })
    .onConflictDoNothing()
    .returning();
  if (added.length === 0) throw new SodaError("conflict", "This domain is allowed already.");
  return allowed;
}

/** Those whom it let in go with it. Returns their usernames. */
export async function removeDomain(db: Queryable, domain: string): Promise<string[]> {
  const gone = await db.delete(operators).where(eq(operators.domain, domain)).returning();
  const removed = await db.delete(allowedDomains).where(eq(allowedDomains.domain, domain)).returning();
  if (removed.length === 0) throw new SodaError("not_found", "This domain is not allowed. It may be removed already.");
  return gone.map(({ username }) => username);
}
