import { eq, sql } from "drizzle-orm";
import type { DeletedProject } from "@/contract/admin";
import { datasets } from "@/db/schema/datasets";
import { allowedDomains, operators } from "@/db/schema/operators";
import { apiKeys, projects } from "@/db/schema/projects";
import type { Services } from "@/memory/core/context";
import { evictPlan } from "@/memory/erasure/apply-plan";
import { planOf } from "@/memory/erasure/plan";
import { addEntries } from "@/projects/audit/audit-log";
import type { AuditTrail } from "@/projects/audit/audit-trail";
import { listProjects, noSuchProject } from "@/projects/projects";

/** Deletes a project with all its memory and keys. Its audit entries stay. `services.db` must be a transaction. */
export async function deleteProject(
  services: Services,
  trail: AuditTrail,
  { projectId, dryRun }: { projectId: string; dryRun: boolean },
): Promise<DeletedProject> {
  const { db } = services;
  const [project] = await listProjects(db, [projectId]);
  if (!project) throw noSuchProject(projectId);
  const held = () =>
    db.select({ id: datasets.id, name: datasets.name }).from(datasets).where(eq(datasets.projectId, project.id));
  if (!dryRun) {
    // Datasets first, as every write locks them. The project's lock then keeps new ones from being made.
    await held().orderBy(datasets.id).for("update");
    await db.select({ id: projects.id }).from(projects).where(eq(projects.id, project.id)).for("update");
  }
  const going = await held();
  const counts = { datasets: going.length, apiKeys: await db.$count(apiKeys, eq(apiKeys.projectId, project.id)) };
  if (dryRun) return { ...project, deleted: false, counts };

  await db.delete(projects).where(eq(projects.id, project.id));
  for (const table of [operators, allowedDomains]) {
    await db
      .update(table)
      .set({ projects: sql`${table.projects} - ${project.id}::text` })
      .where(sql`jsonb_exists(${table.projects}, ${project.id})`);
  }
  // An entry for each dataset, so that its erasure can be proved by its name.
  await addEntries(
    db,
    going.map((dataset) => trail.entry("erase", { dataset, details: { forgotten: true } })),
  );
  trail.describe({ name: project.name, erased: counts }, { action: "erase" });
  for (const { id } of going) evictPlan(services, planOf("forget", id));
  return { ...project, deleted: true, counts };
}
