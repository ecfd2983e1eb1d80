import { z } from "zod";
import { apiKey, newApiKey, project, projectRef, projectSettings, settingsPatch } from "@/contract/admin";
import { SodaError } from "@/contract/errors";
import { id, name } from "@/contract/fields";
import { changeSettings } from "@/memory/operations/change-settings";
import { createApiKey, listApiKeys, revokeApiKey } from "@/projects/api-keys";
import { createProject, fullAccess, listProjects, renameProject } from "@/projects/projects";
import { getSettings } from "@/projects/settings";
import { operatorProcedure } from "../../trpc";

const PROJECTS = "/dashboard/projects";
const SETTINGS = `${PROJECTS}/{projectId}/settings`;
const KEYS = `${PROJECTS}/{projectId}/api-keys`;

export const projectProcedures = {
  listProjects: operatorProcedure
    .meta({ rest: { method: "GET", path: PROJECTS }, summary: "List the projects." })
    .output(z.object({ projects: z.array(project) }))
    .query(async ({ ctx }) => ({ projects: await listProjects(ctx.db) })),

  createProject: operatorProcedure
    .meta({ rest: { method: "POST", path: PROJECTS, status: 201 }, summary: "Create a project." })
    .input(z.object({ name }))
    .output(project)
    .mutation(({ ctx, input }) => createProject(ctx.db, input.name, ctx.now())),

  renameProject: operatorProcedure
    .meta({ rest: { method: "PATCH", path: `${PROJECTS}/{projectId}` }, summary: "Rename a project." })
    .input(projectRef.extend({ name }))
    .output(project)
    .mutation(({ ctx, input }) => renameProject(ctx.db, input.projectId, input.name)),

  getSettings: operatorProcedure
    .meta({ rest: { method: "GET", path: SETTINGS }, summary: "Read a project's settings." })
    .input(projectRef)
    .output(projectSettings)
    .query(({ ctx, input }) => getSettings(ctx.db, input.projectId)),

  updateSettings: operatorProcedure
    .meta({ rest: { method: "PATCH", path: SETTINGS }, summary: "Change or reset some of a project's settings." })
    .input(settingsPatch)
    .output(projectSettings)
    .mutation(({ ctx, input }) => changeSettings(ctx, input)),

  listApiKeys: operatorProcedure
    .meta({ rest: { method: "GET", path: KEYS }, summary: "List a project's API keys, newest first." })
    .input(projectRef)
    .output(z.object({ apiKeys: z.array(apiKey) }))
    .query(async ({ ctx, input }) => {
      const { projectId } = await fullAccess(ctx.db, input.projectId);
      return { apiKeys: await listApiKeys(ctx.db, projectId) };
    }),

  createApiKey: operatorProcedure
    .meta({ rest: { method: "POST", path: KEYS, status: 201 }, summary: "Create an API key. It is shown only now." })
    .input(newApiKey)
    .output(apiKey.extend({ key: z.string() }))
    .mutation(async ({ ctx, input }) => {
      const { projectId } = await fullAccess(ctx.db, input.projectId);
      if (input.dataset === null && input.shared.length > 0) {
        throw new SodaError("invalid", "`shared` needs `dataset`. A key without one reads and writes every dataset.");
      }
      const expiresAt = input.expiresAt === null ? null : new Date(input.expiresAt);
      return createApiKey(ctx.db, { ...input, projectId, expiresAt }, ctx.now());
    }),

  revokeApiKey: operatorProcedure
    .meta({ rest: { method: "DELETE", path: `${KEYS}/{keyId}` }, summary: "Revoke an API key, at once and for good." })
    .input(projectRef.extend({ keyId: id }))
    .output(apiKey)
    .mutation(({ ctx, input }) => revokeApiKey(ctx.db, input, ctx.now())),
};
