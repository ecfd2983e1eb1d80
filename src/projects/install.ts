import { eq } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { Database } from "@/db/database";
import { installation } from "@/db/schema/projects";
import { createApiKey } from "./api-keys";
import { createOperator } from "./operators/operators";
import { generatePassword } from "./operators/passwords";
import { createProject } from "./projects";
import { newSecret } from "./secrets";

const AUTH_SECRET = "auth_secret";

/** What the first boot made. It cannot be read again. */
export interface FirstAccess {
  username: string;
  /** Null when the environment supplied it. */
  generatedPassword: string | null;
  apiKey: string;
}

export interface Installation {
  authSecret: string;
  firstAccess: FirstAccess | null;
}

/**
 * Makes the auth secret, the first operator, a project and its API key, unless that was done before. Of instances that
 * boot together, the one whose secret is stored makes the rest, in the same transaction. Where nothing can be shown in
 * private, it needs the password, and makes no key.
 */
export function install(
  db: Database,
  admin: { username: string; password?: string; isLogShared?: boolean },
  now: Date,
): Promise<Installation> {
  return db.transaction(async (tx) => {
    const authSecret = newSecret();
    await tx.insert(installation).values({ key: AUTH_SECRET, value: authSecret }).onConflictDoNothing();
    const [stored] = await tx.select().from(installation).where(eq(installation.key, AUTH_SECRET));
    if (stored && stored.value !== authSecret) return { authSecret: stored.value, firstAccess: null };
    if (admin.isLogShared && !admin.password)
      throw new SodaError("invalid", "Set ADMIN_PASSWORD. Others may read this host's log, so none is generated.");

    const { username, password = generatePassword() } = admin;
    await createOperator(tx, { username, password }, now);
    const project = await createProject(tx, "Default", now);
    if (admin.isLogShared) return { authSecret, firstAccess: null };
    const { key } = await createApiKey(tx, { projectId: project.id, name: "First key" }, now);
    return { authSecret, firstAccess: { username, generatedPassword: admin.password ? null : password, apiKey: key } };
  });
}
