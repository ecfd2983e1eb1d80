import { eq } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import { defaultSettings, resolveSettings } from "@/contract/settings/settings";
import { newId } from "@/db/columns";
import type { Database } from "@/db/database";
import { projects } from "@/db/schema/projects";
import type { Access } from "./access";

export async function createProject(db: Database, name: string, now: Date): Promise<{ id: string; name: string }> {
  const id = newId();
  await db.insert(projects).values({ id, name, createdAt: now });
  return { id, name };
}

/** All of a project, as an operator or a background job has it. */
export async function fullAccess(db: Database, projectId: string): Promise<Access> {
  const [project] = await db.select({ settings: projects.settings }).from(projects).where(eq(projects.id, projectId));
  if (!project) throw new SodaError("not_found", `No project ${projectId}. Check the id.`);
  return {
    projectId,
    settings: resolveSettings(defaultSettings, project.settings),
    readOnly: false,
    onlyDataset: null,
  };
}
