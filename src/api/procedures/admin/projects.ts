import { z } from "zod";
import { deleteProject } from "@/admin/delete-project";
import {
  apiKey,
  deletedProject,
  newApiKey,
  project,
  projectRef,
  projectSettings,
  type SettingsPatch,
  settingsPatch,
} from "@/contract/admin";
import type { AuditDetails } from "@/contract/audit";
import { dryRunOption } from "@/contract/erasure";
import { SodaError } from "@/contract/errors";
import { id, trimmedName } from "@/contract/fields";
import { applySettings, prepareSettings, storeSettings } from "@/memory/operations/change-settings";
import { createApiKey, listApiKeys, revokeApiKey } from "@/projects/api-keys";
import { createProject, listProjects, renameProject, requireProject } from "@/projects/projects";
import { getSettings } from "@/projects/settings";
import { inAuditedTransaction } from "../../audit";
import { operatorProcedure } from "../../trpc";

const PROJECTS = "/dashboard/projects";
const SETTINGS = `${PROJECTS}/{projectId}/settings`;
const KEYS = `${PROJECTS}/{projectId}/api-keys`;

/** A setting that is text, such as instructions, may quote users, so the log says only that it was set. */
function describePatch({ projectId: _project, reset, ...groups }: SettingsPatch): AuditDetails {
  const changed = Object.entries(groups).flatMap(([group, values]) =>
    Object.entries(values ?? {}).map(([key, value]) => {
      const isWordless = value === null || ["number", "boolean", "undefined"].includes(typeof value);
      return [`${group}.${key}`, isWordless ? value : "set"];
    }),
  );
  return { settings: Object.fromEntries(changed), reset };
}

export const projectProcedures = {
  listProjects: operatorProcedure
    .meta({ role: "viewer", rest: { method: "GET", path: PROJECTS }, summary: "List the projects." })
    .output(z.object({ projects: z.array(project) }))
    .query(async ({ ctx }) => ({ projects: await listProjects(ctx.db, ctx.session.operator.projects) })),

  createProject: operatorProcedure
    .meta({
      role: "owner",
      allProjects: true,
      rest: { method: "POST", path: PROJECTS, status: 201 },
      summary: "Create a project.",
    })
    .input(z.object({ name: trimmedName }))
    .output(project)
    .mutation(async ({ ctx, input }) => {
      const created = await createProject(ctx.db, input.name, ctx.now());
      ctx.trail.describe({ name: created.name }, { projectId: created.id });
      return created;
    }),

  renameProject: operatorProcedure
    .meta({ role: "owner", rest: { method: "PATCH", path: `${PROJECTS}/{projectId}` }, summary: "Rename a project." })
    .input(projectRef.extend({ name: trimmedName }))
    .output(project)
    .mutation(({ ctx, input }) => {
      ctx.trail.describe({ name: input.name });
      return renameProject(ctx.db, input.projectId, input.name);
    }),

  deleteProject: operatorProcedure
    .meta({
      role: "owner",
      rest: { method: "DELETE", path: `${PROJECTS}/{projectId}` },
      summary: "Delete a project, with all its memory and API keys.",
    })
    .input(projectRef.extend(dryRunOption))
    .output(deletedProject)
    .mutation(({ ctx, input }) => deleteProject(ctx, ctx.trail, input)),

  getSettings: operatorProcedure
    .meta({ role: "viewer", rest: { method: "GET", path: SETTINGS }, summary: "Read a project's settings." })
    .input(projectRef)
    .output(projectSettings)
    .query(({ ctx, input }) => getSettings(ctx.db, input.projectId)),

  updateSettings: operatorProcedure
    .meta({
      role: "editor",
      ownTransaction: true,
      rest: { method: "PATCH", path: SETTINGS },
      summary: "Change or reset some of a project's settings.",
    })
    .input(settingsPatch)
    .output(projectSettings)
    .mutation(async ({ ctx, input }) => {
      await prepareSettings(ctx, input);
      const updated = await inAuditedTransaction(ctx, ctx.trail, (inside) => {
        ctx.trail.describe(describePatch(input));
        return storeSettings(inside, input);
      });
      // It may compute every dataset's timeline again, each under its own lock.
      await applySettings(ctx, input);
      return updated;
    }),

  listApiKeys: operatorProcedure
    .meta({ role: "owner", rest: { method: "GET", path: KEYS }, summary: "List a project's API keys, newest first." })
    .input(projectRef)
    .output(z.object({ apiKeys: z.array(apiKey) }))
    .query(async ({ ctx, input }) => {
      const { projectId } = input;
      await requireProject(ctx.db, projectId);
      return { apiKeys: await listApiKeys(ctx.db, projectId) };
    }),

  createApiKey: operatorProcedure
    .meta({
      role: "owner",
      rest: { method: "POST", path: KEYS, status: 201 },
      summary: "Create an API key. It is shown only now.",
    })
    .input(newApiKey)
    .output(apiKey.extend({ key: z.string() }))
    .mutation(async ({ ctx, input }) => {
      const { projectId } = input;
      await requireProject(ctx.db, projectId);
      if (input.dataset === null && input.shared.length > 0) {
        const issues = [{ path: ["dataset"], message: "Name the key's own dataset, or give it no shared ones." }];
        throw new SodaError("invalid", "`shared` needs `dataset`. A key without one reads and writes every dataset.", {
          issues,
        });
      }
      const expiresAt = input.expiresAt === null ? null : new Date(input.expiresAt);
      if (expiresAt && expiresAt <= ctx.now()) {
        const issues = [{ path: ["expiresAt"], message: "Choose a time in the future." }];
        throw new SodaError("invalid", "`expiresAt` has passed, so the key would never work.", { issues });
      }
      const created = await createApiKey(ctx.db, { ...input, projectId, expiresAt }, ctx.now());
      const { id: keyId, prefix, readOnly, dataset } = created;
      ctx.trail.describe({ keyId, prefix, readOnly, isBound: dataset !== null });
      return created;
    }),

  revokeApiKey: operatorProcedure
    .meta({
      role: "owner",
      rest: { method: "DELETE", path: `${KEYS}/{keyId}` },
      summary: "Revoke an API key, at once and for good.",
    })
    .input(projectRef.extend({ keyId: id }))
    .output(apiKey)
    .mutation(({ ctx, input }) => revokeApiKey(ctx.db, input, ctx.now())),
};
