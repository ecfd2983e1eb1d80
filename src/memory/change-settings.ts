import type { ProjectSettings, SettingsPatch } from "@/contract/admin";
import { fullAccess } from "@/projects/projects";
import { updateSettings } from "@/projects/settings";
import type { Services } from "./context";
import { applyMinConfidence } from "./semantic/timeline/apply-min-confidence";
import { checkCompaction } from "./working/check-compaction";

/** Changes a project's settings, and brings what is stored into line with them. */
export async function changeSettings(services: Services, patch: SettingsPatch): Promise<ProjectSettings> {
  const touchesCompaction =
    patch.compaction !== undefined || patch.reset?.some((name) => name.startsWith("compaction"));
  const updated = await updateSettings(services.db, patch, ({ compaction }) => {
    if (touchesCompaction) checkCompaction(services.models, compaction);
  });
  await applyMinConfidence({ ...services, access: await fullAccess(services.db, patch.projectId) });
  return updated;
}
