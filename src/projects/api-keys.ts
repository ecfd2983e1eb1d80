import { and, desc, eq, sql } from "drizzle-orm";
import type { ApiKey } from "@/contract/admin";
import { SodaError } from "@/contract/errors";
import { newId } from "@/db/columns";
import type { Queryable } from "@/db/database";
import { instant } from "@/db/instant";
import { apiKeys } from "@/db/schema/projects";
import { hashSecret, newSecret } from "./secrets";

export interface NewApiKey {
  projectId: string;
  name: string;
  readOnly?: boolean;
  dataset?: string | null;
  shared?: string[];
  expiresAt?: Date | null;
}

type Row = Omit<typeof apiKeys.$inferSelect, "calls" | "callsMinute">;

function present({ projectId: _project, hash: _hash, ...row }: Row): ApiKey {
  return {
    ...row,
    createdAt: row.createdAt.toISOString(),
    expiresAt: row.expiresAt?.toISOString() ?? null,
    revokedAt: row.revokedAt?.toISOString() ?? null,
  };
}

/** The only time that the key itself is seen: the database keeps its hash. */
export async function createApiKey(db: Queryable, input: NewApiKey, now: Date): Promise<ApiKey & { key: string }> {
  const key = `ms_${newSecret()}`;
  const { projectId, name, readOnly = false, dataset = null, shared = [], expiresAt = null } = input;
  const row: Row = {
    id: newId(),
    projectId,
    name,
    hash: hashSecret(key),
    prefix: key.slice(0, 9),
    readOnly,
    dataset,
    shared,
    createdAt: now,
    expiresAt,
    revokedAt: null,
  };
  await db.insert(apiKeys).values(row);
  return { ...present(row), key };
}

export async function listApiKeys(db: Queryable, projectId: string): Promise<ApiKey[]> {
  const rows = await db.select().from(apiKeys).where(eq(apiKeys.projectId, projectId)).orderBy(desc(apiKeys.id));
  return rows.map(present);
}

export async function revokeApiKey(
  db: Queryable,
  key: { projectId: string; keyId: string },
  now: Date,
): Promise<ApiKey> {
  const [row] = await db
    .update(apiKeys)
    .set({ revokedAt: sql`coalesce(${apiKeys.revokedAt}, ${instant(now)})` })
    .where(and(eq(apiKeys.id, key.keyId), eq(apiKeys.projectId, key.projectId)))
    .returning();
  if (!row) throw new SodaError("not_found", `No API key ${key.keyId} in this project. Check the id.`);
  return present(row);
}
