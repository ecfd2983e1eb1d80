import { eq } from "drizzle-orm";
import type { Project } from "@/contract/admin";
import type { Database } from "@/db/database";
import { projects } from "@/db/schema/projects";
import { fullAccess } from "./projects";

export async function renameProject(db: Database, id: string, name: string): Promise<Project> {
  const { projectId } = await fullAccess(db, id);
  await db.update(projects).set({ name }).where(eq(projects.id, projectId));
  return { id: projectId, name };
}
