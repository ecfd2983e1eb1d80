import { newId } from "@/db/columns";
import type { Database } from "@/db/database";
import { apiKeys } from "@/db/schema/projects";
import { hashSecret, newSecret } from "./secrets";

export interface NewApiKey {
  projectId: string;
  name: string;
  readOnly?: boolean;
  dataset?: string | null;
  expiresAt?: Date | null;
}

/** The only time that the key itself is seen: the database keeps its hash. */
export async function createApiKey(db: Database, input: NewApiKey, now: Date): Promise<{ id: string; key: string }> {
  const id = newId();
  const key = `ms_${newSecret()}`;
  await db.insert(apiKeys).values({ ...input, id, hash: hashSecret(key), prefix: key.slice(0, 9), createdAt: now });
  return { id, key };
}
