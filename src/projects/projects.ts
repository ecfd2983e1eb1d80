import { eq, sql } from "drizzle-orm";
import type { Project } from "@/contract/admin";
import { SodaError } from "@/contract/errors";
import { defaultSettings, resolveSettings, type SettingsOverrides } from "@/contract/settings/settings";
import { newId } from "@/db/columns";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { preparedOnce } from "@/db/prepared";
import { projects } from "@/db/schema/projects";
import type { Access } from "./access";

export async function createProject(db: Queryable, name: string, now: Date): Promise<Project> {
  const id = newId();
  await db.insert(projects).values({ id, name, createdAt: now });
  return { id, name };
}

/** With `only`, just the projects that have those ids. */
export function listProjects(db: Queryable, only: string[] | null = null): Promise<Project[]> {
  return db
    .select({ id: projects.id, name: projects.name })
    .from(projects)
    .where(only ? isAnyOf(projects.id, only) : undefined)
    .orderBy(projects.id);
}

export async function refuseUnknownProjects(db: Queryable, ids: string[] | null): Promise<void> {
  if (!ids) return;
  const known = await listProjects(db, ids);
  const unknown = ids.find((id) => !known.some((project) => project.id === id));
  if (!unknown) return;
  const message = `No project ${unknown}. Check the id.`;
  throw new SodaError("invalid", message, { issues: [{ path: ["projects"], message }] });
}

export function noSuchProject(projectId: string): SodaError {
  return new SodaError("not_found", `No project ${projectId}. Check the id.`);
}

export async function requireProject(db: Queryable, projectId: string): Promise<void> {
  if ((await db.$count(projects, eq(projects.id, projectId))) === 0) throw noSuchProject(projectId);
}

function selectSettings(db: Queryable) {
  return db
    .select({ settings: projects.settings })
    .from(projects)
    .where(eq(projects.id, sql.placeholder("projectId")));
}

const settingsQuery = preparedOnce((db) => selectSettings(db).prepare("project_settings"));

/** What a project changes from the default settings. With `lock`, other changes wait for this transaction. */
export async function storedSettings(db: Queryable, projectId: string, lock = false): Promise<SettingsOverrides> {
  const [project] = await (lock ? selectSettings(db).for("no key update") : settingsQuery(db)).execute({ projectId });
  if (!project) throw noSuchProject(projectId);
  return project.settings;
}

/** All of a project, as an operator or a background job has it. */
export async function fullAccess(db: Queryable, projectId: string): Promise<Access> {
  const settings = resolveSettings(defaultSettings, await storedSettings(db, projectId));
  return { projectId, settings, readOnly: false, onlyDataset: null, sharedDatasets: [] };
}

export async function renameProject(db: Queryable, id: string, name: string): Promise<Project> {
  await requireProject(db, id);
  await db.update(projects).set({ name }).where(eq(projects.id, id));
  return { id, name };
}
