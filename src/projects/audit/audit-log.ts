import { createHmac } from "node:crypto";
import { eq } from "drizzle-orm";
import type { Actor, AuditAction, AuditDetails } from "@/contract/audit";
import { newId } from "@/db/columns";
import type { Queryable } from "@/db/database";
import { insertMany } from "@/db/many";
import { auditEntries } from "@/db/schema/audit";
import { installation } from "@/db/schema/projects";
import { newSecret } from "../secrets";

/**
 * Separate from the auth secret, so that after a change of that, a dataset's erasure can still be found by its name.
 */
const HASH_KEY = "audit_key";

export const COMMAND_LINE: Actor = { kind: "commandLine", id: null, name: null };

export function operatorActor({ id, username }: { id: string; username: string }): Actor {
  return { kind: "operator", id, name: username };
}

export interface NewEntry {
  at: Date;
  actor: Actor;
  action: AuditAction;
  operation: string;
  projectId?: string | null;
  /** With no id, nothing has that name. Only a keyed hash of the name is stored. */
  dataset?: { id: string | null; name: string };
  details?: AuditDetails;
  requestId?: string;
  eventKey?: string;
}

/** Hashes datasets' names under this installation's key, which is made on first use. */
export async function nameHasher(db: Queryable): Promise<(name: string) => string> {
  const [key] = await db.select().from(installation).where(eq(installation.key, HASH_KEY));
  if (key) return (name) => createHmac("sha256", key.value).update(name).digest("hex");
  await db.insert(installation).values({ key: HASH_KEY, value: newSecret() }).onConflictDoNothing();
  return nameHasher(db);
}

export async function addEntries(db: Queryable, entries: NewEntry[]): Promise<void> {
  const hash = entries.some(({ dataset }) => dataset) ? await nameHasher(db) : null;
  const rows = entries.map(({ actor, dataset, details = {}, ...entry }) => ({
    id: newId(),
    at: entry.at,
    projectId: entry.projectId ?? null,
    actorKind: actor.kind,
    actorId: actor.id,
    actorName: actor.name,
    action: entry.action,
    operation: entry.operation,
    datasetId: dataset?.id ?? null,
    datasetHash: dataset && hash ? hash(dataset.name) : null,
    details,
    requestId: entry.requestId ?? null,
    eventKey: entry.eventKey ?? null,
  }));
  await insertMany(db, auditEntries, rows, { skipConflicts: true });
}
