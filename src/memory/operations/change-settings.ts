import type { ProjectSettings, SettingsPatch } from "@/contract/admin";
import type { Settings } from "@/contract/settings/settings";
import type { Services } from "@/memory/core/context";
import { stopSkippingThreads } from "@/memory/episodes/due-threads";
import { resumeCappedEpisodes } from "@/memory/episodes/requeue-episodes";
import { applyMinConfidence } from "@/memory/facts/timeline/recompute-timeline";
import { checkCompaction } from "@/memory/working/check-compaction";
import { fullAccess } from "@/projects/projects";
import { updateSettings } from "@/projects/settings";

/** Changes a project's settings, and brings what is stored into line with them. */
export async function changeSettings(services: Services, patch: SettingsPatch): Promise<ProjectSettings> {
  const touches = (group: keyof Settings): boolean =>
    patch[group] !== undefined || (patch.reset ?? []).some((name) => name.startsWith(group));
  const updated = await updateSettings(services.db, patch, ({ compaction }) => {
    if (touches("compaction")) checkCompaction(services.models, compaction);
  });
  const ctx = { ...services, access: await fullAccess(services.db, patch.projectId) };
  if (touches("episodic")) await stopSkippingThreads(services.db, patch.projectId);
  if (touches("quotas")) await resumeCappedEpisodes(ctx);
  await applyMinConfidence(ctx);
  return updated;
}
